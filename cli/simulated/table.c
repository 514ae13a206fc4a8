/* The commands of a simulator build. */
#include "cli/options/command.h"

extern const command info_command, latency_command, bandwidth_command, halo_command, replay_command;

const command *command_at(size_t index) {
    static const command *const commands[] = {&info_command, &latency_command, &bandwidth_command,
                                              &halo_command, &replay_command};
    return index < COUNT_OF(commands) ? commands[index] : NULL;
}
