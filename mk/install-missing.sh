#!/bin/sh
# Installs the Debian or Ubuntu packages that are missing for each purpose named: build, test, hosts, ci.
# Where it cannot, it prints the one command that would. MPICC, if set, is the user's own MPI.
set -eu

needed='' optional='' daemons=''
cc=$(command -v cc || command -v gcc || true)

has() { command -v "$1" >/dev/null 2>&1; }
has_header() { [ -n "$cc" ] && echo | "$cc" -include stddef.h -include stdarg.h -include setjmp.h \
    -include stdint.h -include "$1" -E - >/dev/null 2>&1; }
has_mpi() { echo | $1 -include mpi.h -E -x c - >/dev/null 2>&1; }
has_test_python() {
    for python in ${PYTHON:-python3 /usr/bin/python3}; do
        "$python" -c 'import pytest, xdist, networkx, scipy' 2>/dev/null && return
    done
    return 1
}

for purpose in "$@"; do
    case $purpose in
    build)
        [ -n "${MPICC:-}" ] || has_mpi mpicc.mpich || has_mpi mpicc || needed="$needed mpich libmpich-dev"
        has_header stdio.h || needed="$needed gcc libc6-dev"
        has pkg-config || optional="$optional pkg-config"
        has_header zlib.h || optional="$optional zlib1g-dev"
        has_header isa-l/igzip_lib.h || optional="$optional libisal-dev"
        has_header zstd.h || optional="$optional libzstd-dev"
        has_header archive.h || optional="$optional libarchive-dev"
        has_header metis.h || optional="$optional libmetis-dev"
        has_header jansson.h || optional="$optional libjansson-dev"
        /sbin/ldconfig -p 2>/dev/null | grep -q libopenblas.so.0 || optional="$optional libopenblas0"
        ;;
    test)
        has_header cmocka.h || needed="$needed libcmocka-dev"
        has_test_python || needed="$needed python3-pytest python3-pytest-xdist python3-networkx python3-scipy"
        has zstd || optional="$optional zstd"
        has gnuplot || optional="$optional gnuplot-nox"
        has groff || optional="$optional groff-base"
        has gpmetis || optional="$optional metis"
        has ip || optional="$optional iproute2"
        ;;
    hosts)
        has ip || needed="$needed iproute2"
        has sbatch || needed="$needed slurm-client"
        [ -x /usr/sbin/munged ] || daemons="$daemons munge"
        [ -x /usr/sbin/slurmctld ] || daemons="$daemons slurmctld"
        [ -x /usr/sbin/slurmd ] || daemons="$daemons slurmd"
        needed=$needed$daemons
        ;;
    ci)
        has_mpi mpicc.mpich || needed="$needed mpich libmpich-dev"
        has_mpi mpicc.openmpi || needed="$needed openmpi-bin libopenmpi-dev"
        has smpicc || needed="$needed libsimgrid-dev g++"
        has chromium || needed="$needed chromium fonts-liberation"
        has gfortran || needed="$needed gfortran"
        has pkg-config || needed="$needed pkg-config"
        /usr/bin/python3 -c 'import mpi4py' 2>/dev/null || needed="$needed python3-mpi4py"
        has git || needed="$needed git"
        has clang || needed="$needed clang libclang-rt-dev"
        has clang-format || needed="$needed clang-format"
        has clang-tidy || needed="$needed clang-tidy libomp-dev"
        has nvcc || needed="$needed nvidia-cuda-toolkit"
        /usr/bin/python3 -c 'import ensurepip' 2>/dev/null || needed="$needed python3-venv"
        ;;
    esac
done

packages=$needed$optional
[ -n "$packages" ] || exit 0

# sudo may ask for a password only where someone can type one.
if [ "$(id -u)" = 0 ]; then
    as_root='env'
elif has sudo && { sudo -n true 2>/dev/null || [ -t 0 ]; }; then
    as_root='sudo env'
else
    as_root=''
fi

# The tests start daemons of their own. Debian would start the system's, now and at every boot.
keep_daemons_off() {
    policy=/usr/sbin/policy-rc.d
    if [ -e $policy ] || [ -L $policy ]; then
        policy=''
    else
        printf '#!/bin/sh\nexit 101\n' | $as_root tee $policy >/dev/null
        $as_root chmod +x $policy
    fi
    trap 'for name in $daemons; do $as_root update-rc.d "$name" disable >/dev/null 2>&1 || :; done
        [ -z "$policy" ] || $as_root rm -f "$policy"' EXIT
    trap 'exit 1' HUP INT TERM
}

if [ -n "$as_root" ] && has apt-get; then
    echo "installing what is missing:$packages" >&2
    [ -z "$daemons" ] || keep_daemons_off
    # shellcheck disable=SC2086
    $as_root apt-get update -qq &&
        $as_root DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends $packages >/dev/null &&
        exit 0
fi
echo "cannot install what is missing; on Debian or Ubuntu, run:" >&2
echo "    sudo apt-get update && sudo apt-get install$packages" >&2
[ -z "$needed" ]
