! Both directions of a halo exchange, on a ring. Each rank owns x(1:n), and has two ghosts: the last
! value of the rank on its left, and the first of the rank on its right.
!
!     mpifort $PREFIX/include/firn.f90 ring.f90 $(pkg-config --libs firn) -o ring
!     mpiexec -n 4 ./ring
!
! The mpifort must belong to the MPI that Firn was built with.
program ring
    use, intrinsic :: iso_fortran_env, only: error_unit, real64
    use mpi_f08
    use firn
    implicit none

    integer, parameter :: n = 10
    type(firn_halo) :: halo
    real(real64), pointer, asynchronous :: x(:)
    integer :: rank, ranks, left, right, i, ierror

    call MPI_Init()
    call MPI_Comm_rank(MPI_COMM_WORLD, rank)
    call MPI_Comm_size(MPI_COMM_WORLD, ranks)
    left = modulo(rank - 1, ranks)
    right = modulo(rank + 1, ranks)

    ! Indices count from 0, so an owner's x(n) is n - 1.
    call firn_halo_create(MPI_COMM_WORLD, owned=n, ghosts=2, owner_ranks=[left, right], &
                          owner_indices=[n - 1, 0], type=MPI_DOUBLE_PRECISION, width=1, &
                          halo=halo, ierror=ierror)
    call check(ierror)
    call firn_halo_allocate(halo, x, ierror)
    call check(ierror)

    ! Number the values around the ring, and fetch the neighbours' numbers.
    x(:n) = [(rank * n + i, i=1, n)]
    call firn_halo_update_begin(halo, x(:n), x(n + 1:), ierror)
    call check(ierror)
    call firn_halo_update_end(halo, ierror)
    call check(ierror)
    if (any(nint(x(n + 1:)) /= [left * n + n, right * n + 1])) call fail("a ghost is wrong")

    ! Add the ghosts back into their owners, which doubles each rank's first and last value.
    call firn_halo_reduce_begin(halo, x(n + 1:), x(:n), MPI_SUM, ierror)
    call check(ierror)
    call firn_halo_reduce_end(halo, ierror)
    call check(ierror)
    if (any(nint(x([1, n])) /= 2 * (rank * n + [1, n]))) call fail("a sum is wrong")

    call MPI_Barrier(MPI_COMM_WORLD) ! rank 0 speaks for all
    if (rank == 0) print "(a, i0, 2a)", "ok: ranks ", ranks, ", engine ", firn_halo_engine(halo)
    call firn_halo_free(halo, ierror)
    call check(ierror)
    call MPI_Finalize()

contains

    subroutine check(status)
        integer, intent(in) :: status

        if (status /= FIRN_SUCCESS) call fail(firn_error_message())
    end subroutine

    subroutine fail(message)
        character(*), intent(in) :: message

        write (error_unit, "(a, i0, 2a)") "ring: rank ", rank, ": ", message
        flush (error_unit)
        call MPI_Abort(MPI_COMM_WORLD, 1)
    end subroutine

end program ring
