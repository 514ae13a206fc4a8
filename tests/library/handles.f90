! The Fortran module with the integer handles of `use mpi`, on any number of ranks. Rank 0 prints
! "ok" if every check held on every rank. Each rank mirrors the last and first entry of the next.
program handles
    use, intrinsic :: iso_c_binding
    use, intrinsic :: iso_fortran_env
    use mpi
    use firn
    implicit none

    integer, parameter :: n = 4, mirrored(2) = [n - 1, 0]
    type(firn_halo) :: halo
    integer :: rank, ranks, next, ierror, failures = 0, all_failures

    call firn_halo_create(MPI_COMM_WORLD, n, 2, [0, 0], mirrored, MPI_REAL, 1, "", halo, ierror)
    rank = -1
    call refused("MPI_Init", "create before MPI_Init")

    call MPI_Init(ierror)
    call MPI_Comm_rank(MPI_COMM_WORLD, rank, ierror)
    call MPI_Comm_size(MPI_COMM_WORLD, ranks, ierror)
    next = mod(rank + 1, ranks)

    call wide_entries()
    call library_arrays()
    call sections()
    call no_ghosts()
    call bad_arguments()

    call MPI_Allreduce(failures, all_failures, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, ierror)
    call MPI_Finalize(ierror)
    if (all_failures > 0) stop 1
    if (rank == 0) print "(a)", "ok"

contains

    subroutine expect(held, what)
        logical, intent(in) :: held
        character(*), intent(in) :: what

        if (held) return
        failures = failures + 1
        write (error_unit, "(a, i0, 4a)") "rank ", rank, " failed: ", what, "; last error: ", &
            firn_error_message()
    end subroutine

    subroutine succeeded(what)
        character(*), intent(in) :: what

        call expect(ierror == FIRN_SUCCESS, what)
    end subroutine

    subroutine refused(words, what)
        character(*), intent(in) :: words, what
        character(:), allocatable :: message

        message = firn_error_message()
        call expect(ierror == FIRN_ERROR_ARGUMENT, what//" is refused")
        call expect(len(message) > 0 .and. index(message, words) > 0, what//" is explained")
    end subroutine

    subroutine create(type, width)
        integer, intent(in) :: type, width

        call firn_halo_create(MPI_COMM_WORLD, n, 2, [next, next], mirrored, type, width, &
                              halo=halo, ierror=ierror)
        call succeeded("create")
    end subroutine

    subroutine free_halo()
        call firn_halo_free(halo, ierror)
        call succeeded("free")
    end subroutine

    subroutine update(owned, ghosts)
        type(*), target, asynchronous :: owned(..), ghosts(..)

        call firn_halo_update_begin(halo, owned, ghosts, ierror)
        call succeeded("update_begin")
        call firn_halo_progress(halo, ierror)
        call succeeded("progress")
        call firn_halo_update_end(halo, ierror)
        call succeeded("update_end")
    end subroutine

    function entries_of(owner) result(entries)
        integer, intent(in) :: owner
        integer :: entries(3, n), i

        entries = reshape([(100 * owner + i, i=1, 3 * n)], [3, n])
    end function

    ! With 64-bit counts, and with options and a figure's name padded by blanks.
    subroutine wide_entries()
        integer, target, asynchronous :: v(3, n + 2)
        integer :: expected(3, n)
        character(40) :: options = "engine=isend", name = "update_bytes"
        integer(int64) :: bytes

        call firn_halo_create(MPI_COMM_WORLD, int(n, int64), 2_int64, [next, next], &
                              int(mirrored, int64), MPI_INTEGER, 3, options, halo, ierror)
        call succeeded("create with options")
        call expect(firn_halo_engine(halo)//"." == "isend.", "the engine's name")
        call expect(firn_halo_reduce_engine(halo)//"." == "isend.", "the reduce engine's name")

        v = 0
        v(:, :n) = entries_of(rank)
        call update(v(:, :n), v(:, n + 1:))
        expected = entries_of(next)
        call expect(all(v(:, n + 1:) == expected(:, mirrored + 1)), "wide ghosts")

        call firn_halo_figure(halo, name, bytes, ierror)
        call succeeded("figure")
        call expect(bytes == merge(2 * 3 * 4, 0, ranks > 1), "update_bytes")
        call firn_halo_figure(halo, "nonsense", bytes, ierror)
        call refused("", "an unknown figure")

        v(:, n + 1) = -1
        v(:, n + 2) = huge(0)
        call firn_halo_reduce_begin(halo, v(:, n + 1:), v(:, :n), MPI_MIN, ierror)
        call succeeded("reduce_begin")
        call firn_halo_reduce_end(halo, ierror)
        call succeeded("reduce_end")
        expected = entries_of(rank)
        expected(:, n) = -1
        call expect(all(v(:, :n) == expected), "minima")
        call free_halo()
        call free_halo() ! a second time does nothing
    end subroutine

    subroutine library_arrays()
        real(real32), pointer, asynchronous :: floats(:)
        real(real64), pointer :: doubles(:)
        integer(int32), pointer :: ints(:)
        integer(int64), pointer :: longs(:)
        complex(real64), pointer, asynchronous :: z(:)
        type(c_ptr) :: address

        call create(MPI_REAL, 2)
        call firn_halo_allocate(halo, floats, ierror)
        call succeeded("allocate real32")
        call expect(size(floats) == 2 * (n + 2) .and. all(nint(floats) == 0), "a zeroed array")
        floats(:2 * n) = real(rank + 1)
        call update(floats, floats(2 * n + 1:))
        call expect(all(nint(floats(2 * n + 1:)) == next + 1), "ghosts in the library's array")
        call firn_halo_allocate(halo, doubles, ierror)
        call refused("size", "a pointer of the wrong kind")
        call expect(.not. associated(doubles), "a refused pointer is null")
        call free_halo()

        call create(MPI_INTEGER, 1)
        call firn_halo_allocate(halo, ints, ierror)
        call succeeded("allocate int32")
        call expect(size(ints) == n + 2, "the length of an int32 array")
        call free_halo()

        call create(MPI_INTEGER8, 1)
        call firn_halo_allocate(halo, longs, ierror)
        call succeeded("allocate int64")
        call expect(size(longs) == n + 2, "the length of an int64 array")
        call free_halo()

        call create(MPI_DOUBLE_COMPLEX, 1)
        call firn_halo_allocate(halo, address, ierror)
        call succeeded("allocate a c_ptr")
        call c_f_pointer(address, z, [n + 2])
        z(:n) = cmplx(0, rank + 1, real64)
        call update(z(1), z(n + 1)) ! a first element stands for the rest, as in MPI
        call expect(all(nint(aimag(z(n + 1:))) == next + 1), "complex ghosts")
        call free_halo()
    end subroutine

    subroutine sections()
        type :: particle
            integer :: mass, charge
        end type
        type :: wave
            complex :: amplitude
            real :: frequency
        end type
        type(particle), target, asynchronous :: particles(n)
        type(wave), target, asynchronous :: waves(n)
        integer, target, asynchronous :: v(3, n), x(n), ghosts(2)
        integer, pointer, asynchronous :: masses(:)

        v = 0
        x = rank + 1
        ghosts = 0
        particles = particle(0, 0)
        waves = wave((0, 0), 0)
        masses => particles%mass
        call create(MPI_INTEGER, 1)
        call firn_halo_update_begin(halo, v(1, :), ghosts, ierror)
        call refused("owned is not contiguous", "a row")
        call firn_halo_update_begin(halo, x, v(1:3:2, 1), ierror)
        call refused("ghosts is not contiguous", "a stride")
        call firn_halo_update_begin(halo, v(:2, :2), ghosts, ierror)
        call refused("owned is not contiguous", "a corner")
        call firn_halo_update_begin(halo, particles%mass, ghosts, ierror)
        call refused("owned is not contiguous", "a component")
        call firn_halo_update_begin(halo, masses, ghosts, ierror)
        call refused("owned is not contiguous", "a pointer to a component")
        call firn_halo_update_begin(halo, waves%amplitude, ghosts, ierror)
        call refused("owned is not contiguous", "a component with gaps smaller than itself")
        call firn_halo_reduce_begin(halo, ghosts, x(n:1:-1), MPI_SUM, ierror)
        call refused("owned is not contiguous", "a reversed array")
        call firn_halo_reduce_begin(halo, particles(:2)%mass, x, MPI_SUM, ierror)
        call refused("ghosts is not contiguous", "a component to reduce")
        call firn_halo_update_begin(halo, x(:n - 1), ghosts, ierror)
        call refused("owned is shorter", "too few owned values")
        call firn_halo_reduce_begin(halo, ghosts(:0), x, MPI_SUM, ierror)
        call refused("ghosts is shorter", "no ghosts")

        call update_assumed_size(x, ghosts)
        call expect(all(ghosts == next + 1), "an exchange after the refusals")
        call update(x, v(:2, 2:2))
        call expect(all(v(:2, 2) == next + 1), "ghosts in a part of one column")
        call free_halo()
    end subroutine

    subroutine update_assumed_size(owned, ghosts)
        integer, target, asynchronous :: owned(2, *), ghosts(*)

        call firn_halo_update_begin(halo, owned, ghosts, ierror)
        call succeeded("update_begin of assumed-size arrays")
        call firn_halo_update_end(halo, ierror)
        call succeeded("update_end of assumed-size arrays")
    end subroutine

    subroutine no_ghosts()
        integer, target, asynchronous :: x(n)
        integer :: none(0)

        x = 0
        call firn_halo_create(MPI_COMM_SELF, n, 0, none, none, MPI_INTEGER, 1, "", halo, ierror)
        call succeeded("create without ghosts")
        call update(x, x(n + 1:))
        call free_halo()
    end subroutine

    ! Every rank must hear of a mistake, even one that only rank 0 makes.
    subroutine bad_arguments()
        call firn_halo_create(MPI_COMM_WORLD, n, 1, [merge(ranks, 0, rank == 0)], [0], MPI_REAL, &
                              1, halo=halo, ierror=ierror)
        call refused("rank", "an owner that does not exist")
        call firn_halo_create(MPI_COMM_WORLD, n, merge(2, 1, rank == 0), [next], [0], MPI_REAL, &
                              1, halo=halo, ierror=ierror)
        call refused("", "a list that is too short")
        call firn_halo_create(MPI_COMM_WORLD, n, 1, [next], [0], MPI_REAL, 1, "engine=nonsense", &
                              halo, ierror)
        call refused("nonsense", "an unknown engine")
        call firn_halo_set_stream(halo, c_null_ptr, ierror)
        call refused("", "a stream for a halo that was not created")
        call free_halo()
    end subroutine

end program handles
