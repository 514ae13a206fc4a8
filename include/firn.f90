! libfirn for Fortran. Compile this file with your program, since a module suits only one compiler:
!
!     mpifort $PREFIX/include/firn.f90 program.f90 $(pkg-config --libs firn)
!
! The calls are those of firn.h, which has their rules, each with a last argument `ierror`. They
! take the handles of mpi_f08, and the integers of `use mpi` and mpif.h. Ranks and indices count
! from 0, exactly as in C: an owner's x(1) has the index 0. Here each rank owns 100 values, and
! mirrors the first one of the next rank:
!
!     type(firn_halo) :: halo
!     real(real64), pointer, asynchronous :: x(:)
!     call firn_halo_create(MPI_COMM_WORLD, 100, 1, [mod(rank + 1, ranks)], [0], &
!                           MPI_DOUBLE_PRECISION, 1, halo=halo, ierror=ierror)
!     if (ierror == FIRN_SUCCESS) call firn_halo_allocate(halo, x, ierror)
!     if (ierror /= FIRN_SUCCESS) error stop firn_error_message()
!     do step = 1, steps
!         call compute(x)                           ! writes x(1:100)
!         call firn_halo_update_begin(halo, x(:100), x(101:), ierror)
!         call use_interior(x)                      ! whatever needs no ghost
!         call firn_halo_update_end(halo, ierror)
!         call use_boundary(x)                      ! x(101) is now the next rank's x(1)
!     end do
!     call firn_halo_free(halo, ierror)
!
! An array may have any type and rank. An entry's `width` values are adjacent, as in v(width, n).
! The library uses an array after the begin has returned, which Fortran does not expect. So:
!
!   - Declare it `target, asynchronous` or `pointer, asynchronous` in every procedure that holds it
!     between a begin and its end. Otherwise the compiler may assume that the end leaves it alone.
!   - Pass a contiguous variable. A section with gaps, such as v(1, :), gives FIRN_ERROR_ARGUMENT.
!     Never pass an expression: its value is gone when the begin returns.
!   - If a procedure of yours returns between a begin and its end, let it take the array as x(:).
!     For x(n), x(*) or `contiguous`, its caller may pass a copy that is freed on return.
module firn
    use, intrinsic :: iso_c_binding
    use, intrinsic :: iso_fortran_env, only: compiler_version, int32, int64, real32, real64
    use mpi_f08, only: MPI_Comm, MPI_Datatype, MPI_Op
    implicit none
    private

    public :: firn_halo_create, firn_halo_free, firn_halo_allocate
    public :: firn_halo_update_begin, firn_halo_update_end
    public :: firn_halo_reduce_begin, firn_halo_reduce_end
    public :: firn_halo_progress, firn_halo_set_stream
    public :: firn_halo_engine, firn_halo_reduce_engine, firn_halo_figure, firn_error_message

    integer, parameter, public :: FIRN_SUCCESS = 0
    integer, parameter, public :: FIRN_ERROR_ARGUMENT = 1
    integer, parameter, public :: FIRN_ERROR_MEMORY = 2
    integer, parameter, public :: FIRN_ERROR_UNAVAILABLE = 3
    integer, parameter, public :: FIRN_ERROR_EXCHANGE = 4
    integer, parameter, public :: FIRN_ERROR_DEADLINE = 5

    type, bind(C), public :: firn_halo
        private
        type(c_ptr) :: handle = c_null_ptr
        integer(c_int64_t) :: length = 0 ! the values in an array from firn_halo_allocate
        integer(c_int64_t) :: owned_bytes = 0, ghost_bytes = 0
        integer(c_int) :: value_bytes = 0
    end type

    ! (comm, owned, ghosts, owner_ranks, owner_indices, type, width, [options], halo, ierror)
    ! `owned`, `ghosts` and `owner_indices` are all 32-bit integers, or all 64-bit ones.
    interface firn_halo_create
        module procedure create_64, create_32, create_f08_64, create_f08_32
    end interface

    ! (halo, values, ierror)
    ! `values` is a type(c_ptr), or a rank-1 pointer that gets (owned + ghosts) * width values.
    ! Never deallocate it: firn_halo_free does.
    interface firn_halo_allocate
        module procedure allocate_address, allocate_real32, allocate_real64
        module procedure allocate_int32, allocate_int64
    end interface

    ! (halo, ghosts, owned, op, ierror)
    interface firn_halo_reduce_begin
        module procedure reduce_begin, reduce_begin_f08
    end interface

    abstract interface
        integer(c_int) function c_step(halo) bind(C)
            import
            type(c_ptr), value :: halo
        end function

        type(c_ptr) function c_name(halo) bind(C)
            import
            type(c_ptr), value :: halo
        end function
    end interface

    procedure(c_step), bind(C, name="firn_halo_update_end") :: c_update_end
    procedure(c_step), bind(C, name="firn_halo_reduce_end") :: c_reduce_end
    procedure(c_step), bind(C, name="firn_halo_progress") :: c_progress
    procedure(c_name), bind(C, name="firn_halo_engine") :: c_engine
    procedure(c_name), bind(C, name="firn_halo_reduce_engine") :: c_reduce_engine

    interface
        integer(c_int) function c_create(comm, owned, ghosts, owner_ranks, owner_indices, type, &
                                         width, options, halo, value_bytes) &
            bind(C, name="firn_fortran_create")
            import
            integer(c_int), value :: comm, type, width
            integer(c_int64_t), value :: owned, ghosts
            integer(c_int), intent(in) :: owner_ranks(*)
            integer(c_int64_t), intent(in) :: owner_indices(*)
            character(kind=c_char), intent(in) :: options(*)
            type(c_ptr), intent(out) :: halo
            integer(c_int), intent(out) :: value_bytes
        end function

        integer(c_int) function c_free(halo) bind(C, name="firn_halo_free")
            import
            type(c_ptr), intent(inout) :: halo
        end function

        integer(c_int) function c_allocate(halo, values) bind(C, name="firn_halo_allocate")
            import
            type(c_ptr), value :: halo
            type(c_ptr), intent(inout) :: values
        end function

        integer(c_int) function c_update_begin(halo, owned, ghosts) &
            bind(C, name="firn_halo_update_begin")
            import
            type(c_ptr), value :: halo, owned, ghosts
        end function

        integer(c_int) function c_reduce_begin(halo, ghosts, owned, op) &
            bind(C, name="firn_fortran_reduce_begin")
            import
            type(c_ptr), value :: halo, ghosts, owned
            integer(c_int), value :: op
        end function

        integer(c_int) function c_set_stream(halo, stream) bind(C, name="firn_halo_set_stream")
            import
            type(c_ptr), value :: halo, stream
        end function

        integer(c_int) function c_figure(halo, name, figure) bind(C, name="firn_halo_figure")
            import
            type(c_ptr), value :: halo
            character(kind=c_char), intent(in) :: name(*)
            integer(c_int64_t), intent(out) :: figure
        end function

        type(c_ptr) function c_error_message() bind(C, name="firn_error_message")
            import
        end function

        integer(c_int) function c_refuse(message) bind(C, name="firn_fortran_refuse")
            import
            character(kind=c_char), intent(in) :: message(*)
        end function

        logical(c_bool) function c_gfortran_contiguous(array) &
            bind(C, name="firn_fortran_gfortran_contiguous")
            import
            type(*), intent(in), asynchronous :: array(..)
        end function

        pure integer(c_size_t) function c_element_bytes(array) &
            bind(C, name="firn_fortran_element_bytes")
            import
            type(*), intent(in), asynchronous :: array(..)
        end function

        integer(c_size_t) function c_strlen(text) bind(C, name="strlen")
            import
            type(c_ptr), value :: text
        end function
    end interface

contains

    subroutine create_64(comm, owned, ghosts, owner_ranks, owner_indices, type, width, options, &
                         halo, ierror)
        integer, intent(in) :: comm, owner_ranks(:), type, width
        integer(int64), intent(in) :: owned, ghosts, owner_indices(:)
        character(*), intent(in), optional :: options
        type(firn_halo), intent(out) :: halo
        integer, intent(out) :: ierror
        character(:), allocatable :: words
        logical :: too_short

        words = ""
        if (present(options)) words = trim(options)
        ! Returning here would leave the other ranks waiting. A negative count fails them all.
        too_short = min(size(owner_ranks, kind=int64), size(owner_indices, kind=int64)) < ghosts
        ierror = c_create(comm, owned, merge(-1_int64, ghosts, too_short), owner_ranks, &
                          owner_indices, type, width, words//c_null_char, halo%handle, &
                          halo%value_bytes)
        if (too_short) ierror = refuse("owner_ranks and owner_indices need a value for each ghost")
        if (ierror /= FIRN_SUCCESS) return
        halo%length = (owned + ghosts) * width
        halo%owned_bytes = owned * width * halo%value_bytes
        halo%ghost_bytes = ghosts * width * halo%value_bytes
    end subroutine

    subroutine create_32(comm, owned, ghosts, owner_ranks, owner_indices, type, width, options, &
                         halo, ierror)
        integer, intent(in) :: comm, owner_ranks(:), type, width
        integer(int32), intent(in) :: owned, ghosts, owner_indices(:)
        character(*), intent(in), optional :: options
        type(firn_halo), intent(out) :: halo
        integer, intent(out) :: ierror

        call create_64(comm, int(owned, int64), int(ghosts, int64), owner_ranks, &
                       int(owner_indices, int64), type, width, options, halo, ierror)
    end subroutine

    subroutine create_f08_64(comm, owned, ghosts, owner_ranks, owner_indices, type, width, &
                             options, halo, ierror)
        type(MPI_Comm), intent(in) :: comm
        integer(int64), intent(in) :: owned, ghosts, owner_indices(:)
        integer, intent(in) :: owner_ranks(:), width
        type(MPI_Datatype), intent(in) :: type
        character(*), intent(in), optional :: options
        type(firn_halo), intent(out) :: halo
        integer, intent(out) :: ierror

        call create_64(comm%MPI_VAL, owned, ghosts, owner_ranks, owner_indices, type%MPI_VAL, &
                       width, options, halo, ierror)
    end subroutine

    subroutine create_f08_32(comm, owned, ghosts, owner_ranks, owner_indices, type, width, &
                             options, halo, ierror)
        type(MPI_Comm), intent(in) :: comm
        integer(int32), intent(in) :: owned, ghosts, owner_indices(:)
        integer, intent(in) :: owner_ranks(:), width
        type(MPI_Datatype), intent(in) :: type
        character(*), intent(in), optional :: options
        type(firn_halo), intent(out) :: halo
        integer, intent(out) :: ierror

        call create_32(comm%MPI_VAL, owned, ghosts, owner_ranks, owner_indices, type%MPI_VAL, &
                       width, options, halo, ierror)
    end subroutine

    subroutine firn_halo_free(halo, ierror)
        type(firn_halo), intent(inout) :: halo
        integer, intent(out) :: ierror

        ierror = c_free(halo%handle)
    end subroutine

    subroutine allocate_address(halo, values, ierror)
        type(firn_halo), intent(in) :: halo
        type(c_ptr), intent(out) :: values
        integer, intent(out) :: ierror

        values = c_null_ptr
        ierror = c_allocate(halo%handle, values)
    end subroutine

    ! Checks the size after the collective call, so that a mistake leaves no other rank waiting.
    subroutine allocate_sized(halo, bits, address, ierror)
        type(firn_halo), intent(in) :: halo
        integer, intent(in) :: bits
        type(c_ptr), intent(out) :: address
        integer, intent(out) :: ierror

        call allocate_address(halo, address, ierror)
        if (ierror == FIRN_SUCCESS .and. bits /= 8 * halo%value_bytes) &
            ierror = refuse("the pointer's kind and the halo's MPI type differ in size")
    end subroutine

    subroutine allocate_real32(halo, values, ierror)
        type(firn_halo), intent(in) :: halo
        real(real32), pointer, intent(out) :: values(:)
        integer, intent(out) :: ierror
        type(c_ptr) :: address

        nullify (values)
        call allocate_sized(halo, storage_size(values), address, ierror)
        if (ierror == FIRN_SUCCESS) call c_f_pointer(address, values, [halo%length])
    end subroutine

    subroutine allocate_real64(halo, values, ierror)
        type(firn_halo), intent(in) :: halo
        real(real64), pointer, intent(out) :: values(:)
        integer, intent(out) :: ierror
        type(c_ptr) :: address

        nullify (values)
        call allocate_sized(halo, storage_size(values), address, ierror)
        if (ierror == FIRN_SUCCESS) call c_f_pointer(address, values, [halo%length])
    end subroutine

    subroutine allocate_int32(halo, values, ierror)
        type(firn_halo), intent(in) :: halo
        integer(int32), pointer, intent(out) :: values(:)
        integer, intent(out) :: ierror
        type(c_ptr) :: address

        nullify (values)
        call allocate_sized(halo, storage_size(values), address, ierror)
        if (ierror == FIRN_SUCCESS) call c_f_pointer(address, values, [halo%length])
    end subroutine

    subroutine allocate_int64(halo, values, ierror)
        type(firn_halo), intent(in) :: halo
        integer(int64), pointer, intent(out) :: values(:)
        integer, intent(out) :: ierror
        type(c_ptr) :: address

        nullify (values)
        call allocate_sized(halo, storage_size(values), address, ierror)
        if (ierror == FIRN_SUCCESS) call c_f_pointer(address, values, [halo%length])
    end subroutine

    ! The begins must see the caller's own memory, never a copy. Assumed rank passes a section as it
    ! is, `asynchronous` makes a vector subscript a compile error, and bind(C) keeps gfortran from
    ! copying a component such as particles%mass.
    subroutine firn_halo_update_begin(halo, owned, ghosts, ierror) &
        bind(C, name="firn_module_update_begin")
        type(firn_halo), intent(in) :: halo
        type(*), intent(in), target, asynchronous :: owned(..)
        type(*), intent(inout), target, asynchronous :: ghosts(..)
        integer(c_int), intent(out) :: ierror
        type(c_ptr) :: from, to

        call locate(owned, "owned", halo%owned_bytes, from, ierror)
        if (ierror == FIRN_SUCCESS) call locate(ghosts, "ghosts", halo%ghost_bytes, to, ierror)
        if (ierror == FIRN_SUCCESS) ierror = c_update_begin(halo%handle, from, to)
    end subroutine

    subroutine firn_halo_update_end(halo, ierror)
        type(firn_halo), intent(in) :: halo
        integer, intent(out) :: ierror

        ierror = c_update_end(halo%handle)
    end subroutine

    subroutine reduce_begin(halo, ghosts, owned, op, ierror) &
        bind(C, name="firn_module_reduce_begin")
        type(firn_halo), intent(in) :: halo
        type(*), intent(in), target, asynchronous :: ghosts(..)
        type(*), intent(inout), target, asynchronous :: owned(..)
        integer(c_int), intent(in) :: op
        integer(c_int), intent(out) :: ierror
        type(c_ptr) :: from, to

        call locate(ghosts, "ghosts", halo%ghost_bytes, from, ierror)
        if (ierror == FIRN_SUCCESS) call locate(owned, "owned", halo%owned_bytes, to, ierror)
        if (ierror == FIRN_SUCCESS) ierror = c_reduce_begin(halo%handle, from, to, op)
    end subroutine

    subroutine reduce_begin_f08(halo, ghosts, owned, op, ierror) &
        bind(C, name="firn_module_reduce_begin_f08")
        type(firn_halo), intent(in) :: halo
        type(*), intent(in), target, asynchronous :: ghosts(..)
        type(*), intent(inout), target, asynchronous :: owned(..)
        type(MPI_Op), intent(in) :: op
        integer(c_int), intent(out) :: ierror

        call reduce_begin(halo, ghosts, owned, op%MPI_VAL, ierror)
    end subroutine

    subroutine firn_halo_reduce_end(halo, ierror)
        type(firn_halo), intent(in) :: halo
        integer, intent(out) :: ierror

        ierror = c_reduce_end(halo%handle)
    end subroutine

    subroutine firn_halo_progress(halo, ierror)
        type(firn_halo), intent(in) :: halo
        integer, intent(out) :: ierror

        ierror = c_progress(halo%handle)
    end subroutine

    subroutine firn_halo_set_stream(halo, cuda_stream, ierror)
        type(firn_halo), intent(in) :: halo
        type(c_ptr), intent(in) :: cuda_stream
        integer, intent(out) :: ierror

        ierror = c_set_stream(halo%handle, cuda_stream)
    end subroutine

    function firn_halo_engine(halo) result(name)
        type(firn_halo), intent(in) :: halo
        character(:), allocatable :: name

        call copy_text(c_engine(halo%handle), name)
    end function

    function firn_halo_reduce_engine(halo) result(name)
        type(firn_halo), intent(in) :: halo
        character(:), allocatable :: name

        call copy_text(c_reduce_engine(halo%handle), name)
    end function

    subroutine firn_halo_figure(halo, name, figure, ierror)
        type(firn_halo), intent(in) :: halo
        character(*), intent(in) :: name
        integer(int64), intent(out) :: figure
        integer, intent(out) :: ierror

        ierror = c_figure(halo%handle, trim(name)//c_null_char, figure)
    end subroutine

    function firn_error_message() result(message)
        character(:), allocatable :: message

        call copy_text(c_error_message(), message)
    end function

    ! An empty array has no address, so it gives NULL.
    subroutine locate(array, name, needed_bytes, address, ierror)
        type(*), intent(in), target, asynchronous :: array(..)
        character(*), intent(in) :: name
        integer(c_int64_t), intent(in) :: needed_bytes
        type(c_ptr), intent(out) :: address
        integer, intent(out) :: ierror
        integer(int64) :: elements
        logical, parameter :: gfortran = index(compiler_version(), "GCC") == 1
        logical :: contiguous

        address = c_null_ptr
        ierror = FIRN_SUCCESS
        elements = size(array, kind=int64)
        if (elements == 0) then
            if (needed_bytes > 0) ierror = refuse(name//" is shorter than the halo's entries")
            return
        end if
        contiguous = elements == 1 .or. is_contiguous(array)
        ! gfortran's answer overlooks a gap that is smaller than an element.
        if (gfortran) contiguous = c_gfortran_contiguous(array)
        if (.not. contiguous) then
            ierror = refuse(name//" is not contiguous: pass an array, or a section without gaps")
        else if (rank(array) > 0 .and. elements > 0 .and. &
                 elements * c_element_bytes(array) < needed_bytes) then
            ! Neither a first element nor an assumed-size array has a length to check.
            ierror = refuse(name//" is shorter than the halo's entries")
        else
            address = c_loc(array)
        end if
    end subroutine

    integer function refuse(message)
        character(*), intent(in) :: message

        refuse = c_refuse(message//c_null_char)
    end function

    subroutine copy_text(address, text)
        type(c_ptr), intent(in) :: address
        character(:), allocatable, intent(out) :: text
        character(kind=c_char), pointer :: letters(:)

        text = ""
        if (.not. c_associated(address)) return
        call c_f_pointer(address, letters, [c_strlen(address)])
        text = transfer(letters, repeat(" ", size(letters)))
    end subroutine

end module firn
