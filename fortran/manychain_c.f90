! <manychain/manychain.h>, declared for Fortran. Programs use the module manychain.
module manychain_c
  use, intrinsic :: iso_c_binding
  implicit none

  type, bind(c) :: c_posterior
    type(c_ptr) :: label, reasons
    integer(c_int64_t) :: seed, chains, warmup, steps, nan_count
    integer(c_size_t) :: variables
    real(c_double) :: acceptance
    integer(c_int) :: converged
  end type

  type, bind(c) :: c_variable
    type(c_ptr) :: name
    real(c_double) :: mean, sd, mcse_mean, q025, q05, q50, q95, q975, ess, rhat, rhat_nested
  end type

  type, bind(c) :: c_draws
    type(c_ptr) :: values, log_density
    integer(c_size_t) :: variables, chains, draws
    integer(c_int) :: memory
  end type

  ! An array of C strings, and the characters that they point to.
  type :: c_texts
    character(kind=c_char), allocatable :: characters(:)
    type(c_ptr), allocatable :: pointers(:)
  end type

  interface
    type(c_ptr) function c_last_error() bind(c, name='manychain_last_error')
      import
    end function
    type(c_ptr) function c_version() bind(c, name='manychain_version')
      import
    end function
    integer(c_int) function c_data_create(data) bind(c, name='manychain_data_create')
      import
      type(c_ptr), intent(out) :: data
    end function
    integer(c_int) function c_data_read(data, file) bind(c, name='manychain_data_read')
      import
      type(c_ptr), value :: data
      character(kind=c_char), intent(in) :: file(*)
    end function
    integer(c_int) function c_data_set(data, name, values, rank, shape) &
        bind(c, name='manychain_data_set')
      import
      type(c_ptr), value :: data
      character(kind=c_char), intent(in) :: name(*)
      real(c_double), intent(in) :: values(*)
      integer(c_size_t), value :: rank
      integer(c_size_t), intent(in) :: shape(*)
    end function
    integer(c_int) function c_data_set_labels(data, name, labels, count) &
        bind(c, name='manychain_data_set_labels')
      import
      type(c_ptr), value :: data
      character(kind=c_char), intent(in) :: name(*)
      type(c_ptr), intent(in) :: labels(*)
      integer(c_size_t), value :: count
    end function
    subroutine c_data_destroy(data) bind(c, name='manychain_data_destroy')
      import
      type(c_ptr), value :: data
    end subroutine
    integer(c_int) function c_target_from_file(file, data, target) &
        bind(c, name='manychain_target_from_file')
      import
      character(kind=c_char), intent(in) :: file(*)
      type(c_ptr), value :: data
      type(c_ptr), intent(out) :: target
    end function
    integer(c_int) function c_target_from_source(source, data, target) &
        bind(c, name='manychain_target_from_source')
      import
      character(kind=c_char), intent(in) :: source(*)
      type(c_ptr), value :: data
      type(c_ptr), intent(out) :: target
    end function
    integer(c_int) function c_target_from_callback(callback, user, dimension, names, lower, &
        upper, memory, target) bind(c, name='manychain_target_from_callback')
      import
      type(c_funptr), value :: callback
      type(c_ptr), value :: user
      integer(c_size_t), value :: dimension
      type(c_ptr), intent(in) :: names(*)
      real(c_double), intent(in) :: lower(*), upper(*)
      integer(c_int), value :: memory
      type(c_ptr), intent(out) :: target
    end function
    subroutine c_target_destroy(target) bind(c, name='manychain_target_destroy')
      import
      type(c_ptr), value :: target
    end subroutine
    integer(c_int) function c_options_create(options) bind(c, name='manychain_options_create')
      import
      type(c_ptr), intent(out) :: options
    end function
    integer(c_int) function c_options_set(options, name, text) bind(c, name='manychain_options_set')
      import
      type(c_ptr), value :: options
      character(kind=c_char), intent(in) :: name(*), text(*)
    end function
    integer(c_int) function c_options_set_number(options, name, number) &
        bind(c, name='manychain_options_set_number')
      import
      type(c_ptr), value :: options
      character(kind=c_char), intent(in) :: name(*)
      real(c_double), value :: number
    end function
    integer(c_int) function c_options_set_init(options, starts) &
        bind(c, name='manychain_options_set_init')
      import
      type(c_ptr), value :: options, starts
    end function
    integer(c_int) function c_options_set_progress(options, callback, user) &
        bind(c, name='manychain_options_set_progress')
      import
      type(c_ptr), value :: options, user
      type(c_funptr), value :: callback
    end function
    integer(c_int) function c_options_set_stream(options, stream) &
        bind(c, name='manychain_options_set_stream')
      import
      type(c_ptr), value :: options, stream
    end function
    integer(c_int) function c_options_vary(options, name, values, count) &
        bind(c, name='manychain_options_vary')
      import
      type(c_ptr), value :: options
      character(kind=c_char), intent(in) :: name(*)
      type(c_ptr), intent(in) :: values(*)
      integer(c_size_t), value :: count
    end function
    integer(c_int) function c_options_truth(options, variable, mean) &
        bind(c, name='manychain_options_truth')
      import
      type(c_ptr), value :: options
      character(kind=c_char), intent(in) :: variable(*)
      real(c_double), value :: mean
    end function
    integer(c_int) function c_options_set_mpi_fortran(options, communicator) &
        bind(c, name='manychain_options_set_mpi_fortran')
      import
      type(c_ptr), value :: options
      integer(c_int), value :: communicator
    end function
    subroutine c_options_destroy(options) bind(c, name='manychain_options_destroy')
      import
      type(c_ptr), value :: options
    end subroutine
    integer(c_int) function c_sample(target, options, answer) bind(c, name='manychain_sample')
      import
      type(c_ptr), value :: target, options
      type(c_ptr), intent(out) :: answer
    end function
    integer(c_int) function c_sample_by(target, column, options, answer) &
        bind(c, name='manychain_sample_by')
      import
      type(c_ptr), value :: target, options
      character(kind=c_char), intent(in) :: column(*)
      type(c_ptr), intent(out) :: answer
    end function
    integer(c_int) function c_calibrate(target, low, high, count, seeds, options, answer) &
        bind(c, name='manychain_calibrate')
      import
      type(c_ptr), value :: target, options
      real(c_double), value :: low, high
      integer(c_int), value :: count
      integer(c_int64_t), value :: seeds
      type(c_ptr), intent(out) :: answer
    end function
    integer(c_int) function c_study(target, lengths, count, seeds, options, answer) &
        bind(c, name='manychain_study')
      import
      type(c_ptr), value :: target, options
      integer(c_int64_t), intent(in) :: lengths(*)
      integer(c_size_t), value :: count
      integer(c_int64_t), value :: seeds
      type(c_ptr), intent(out) :: answer
    end function
    integer(c_int) function c_optimize(target, options, answer) bind(c, name='manychain_optimize')
      import
      type(c_ptr), value :: target, options
      type(c_ptr), intent(out) :: answer
    end function
    integer(c_int) function c_diagnose(values, variables, chains, draws, names, options, answer) &
        bind(c, name='manychain_diagnose')
      import
      real(c_double), intent(in) :: values(*)
      integer(c_size_t), value :: variables, chains, draws
      type(c_ptr), value :: names, options
      type(c_ptr), intent(out) :: answer
    end function
    integer(c_int) function c_result_groups(answer, count) bind(c, name='manychain_result_groups')
      import
      type(c_ptr), value :: answer
      integer(c_size_t), intent(inout) :: count
    end function
    integer(c_int) function c_result_posterior(answer, group, posterior) &
        bind(c, name='manychain_result_posterior')
      import
      type(c_ptr), value :: answer
      integer(c_size_t), value :: group
      type(c_posterior), intent(out) :: posterior
    end function
    integer(c_int) function c_result_reason_kinds(answer, group, kinds, count) &
        bind(c, name='manychain_result_reason_kinds')
      import
      type(c_ptr), value :: answer
      integer(c_size_t), value :: group
      type(c_ptr), intent(out) :: kinds
      integer(c_size_t), intent(out) :: count
    end function
    integer(c_int) function c_result_variable(answer, group, index, variable) &
        bind(c, name='manychain_result_variable')
      import
      type(c_ptr), value :: answer
      integer(c_size_t), value :: group, index
      type(c_variable), intent(out) :: variable
    end function
    integer(c_int) function c_result_draws(answer, draws) bind(c, name='manychain_result_draws')
      import
      type(c_ptr), value :: answer
      type(c_draws), intent(out) :: draws
    end function
    integer(c_int) function c_result_json(answer, text) bind(c, name='manychain_result_json')
      import
      type(c_ptr), value :: answer
      type(c_ptr), intent(out) :: text
    end function
    integer(c_int) function c_result_number(answer, path, number) &
        bind(c, name='manychain_result_number')
      import
      type(c_ptr), value :: answer
      character(kind=c_char), intent(in) :: path(*)
      real(c_double), intent(out) :: number
    end function
    integer(c_int) function c_result_write_draws(answer, file) &
        bind(c, name='manychain_result_write_draws')
      import
      type(c_ptr), value :: answer
      character(kind=c_char), intent(in) :: file(*)
    end function
    integer(c_int) function c_result_write_summary(answer, file) &
        bind(c, name='manychain_result_write_summary')
      import
      type(c_ptr), value :: answer
      character(kind=c_char), intent(in) :: file(*)
    end function
    integer(c_int) function c_result_write_report(answer, file) &
        bind(c, name='manychain_result_write_report')
      import
      type(c_ptr), value :: answer
      character(kind=c_char), intent(in) :: file(*)
    end function
    subroutine c_result_destroy(answer) bind(c, name='manychain_result_destroy')
      import
      type(c_ptr), value :: answer
    end subroutine
    pure integer(c_size_t) function c_length(text) bind(c, name='strlen')
      import
      type(c_ptr), value :: text
    end function
  end interface

contains

  ! These two make the handle on first use. If they cannot, the call that takes it says so.
  type(c_ptr) function made_data(handle)
    type(c_ptr), intent(inout) :: handle
    integer(c_int) :: status
    if (.not. c_associated(handle)) status = c_data_create(handle)
    made_data = handle
  end function

  type(c_ptr) function made_options(handle)
    type(c_ptr), intent(inout) :: handle
    integer(c_int) :: status
    if (.not. c_associated(handle)) status = c_options_create(handle)
    made_options = handle
  end function

  pure function to_c(text)
    character(*), intent(in) :: text
    character(len=len_trim(text) + 1, kind=c_char) :: to_c
    to_c = trim(text) // c_null_char
  end function

  function from_c(text)
    type(c_ptr), intent(in) :: text
    character(len=c_length(text)) :: from_c
    character(kind=c_char), pointer :: characters(:)
    call c_f_pointer(text, characters, [len(from_c)])
    from_c = transfer(characters, from_c)
  end function

  subroutine to_c_texts(texts, converted)
    character(*), intent(in) :: texts(:)
    type(c_texts), intent(out), target :: converted
    integer(c_size_t) :: i, first, width
    width = len(texts) + 1
    allocate (converted%characters(width * size(texts)), converted%pointers(size(texts)))
    do i = 1, size(texts)
      first = (i - 1) * width + 1
      converted%characters(first:first + len_trim(texts(i))) = transfer(to_c(texts(i)), ['x'])
      converted%pointers(i) = c_loc(converted%characters(first))
    end do
  end subroutine
end module
