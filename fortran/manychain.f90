! The Fortran interface. docs/c-and-fortran.md is its manual. A function that returns an integer
! returns a status, and manychain_last_error() says why it is not MANYCHAIN_OK.
module manychain
  use, intrinsic :: iso_c_binding
  use manychain_c
  implicit none
  private
  public :: manychain_last_error, manychain_version, manychain_log_density, manychain_progress
  public :: manychain_sample, manychain_sample_by, manychain_calibrate, manychain_study
  public :: manychain_optimize, manychain_diagnose

  integer, parameter, public :: MANYCHAIN_OK = 0, MANYCHAIN_FAILED = 1, MANYCHAIN_BAD_INPUT = 2
  integer, parameter, public :: MANYCHAIN_STOPPED = 3, MANYCHAIN_RESUMABLE = 4
  integer, parameter, public :: MANYCHAIN_CALLBACK_FAILED = 5

  ! Why a run did not converge.
  integer, parameter, public :: MANYCHAIN_REASON_CHAINS_DISAGREE = 0
  integer, parameter, public :: MANYCHAIN_REASON_STILL_DRIFTING = 1
  integer, parameter, public :: MANYCHAIN_REASON_STUCK = 2
  integer, parameter, public :: MANYCHAIN_REASON_POSSIBLY_IMPROPER = 3
  integer, parameter, public :: MANYCHAIN_REASON_TOO_FEW_DRAWS = 4
  integer, parameter, public :: MANYCHAIN_REASON_NOT_FINITE = 5
  integer, parameter, public :: MANYCHAIN_REASON_ROUNDING = 6
  integer, parameter, public :: MANYCHAIN_REASON_TOO_FEW_ROUND_TRIPS = 7
  integer, parameter, public :: MANYCHAIN_REASON_OUT_OF_TIME = 8
  integer, parameter, public :: MANYCHAIN_REASON_BAD_INPUT = 9
  integer, parameter, public :: MANYCHAIN_REASON_TOO_MANY_MODES = 10

  ! Data and options begin empty. Assignment shares a handle, so destroy only one of the copies.
  type, public :: manychain_data
    type(c_ptr) :: handle = c_null_ptr
  contains
    procedure :: read => data_read
    procedure, private :: data_set_scalar, data_set_vector, data_set_matrix, data_set_labels
    procedure, private :: data_set_integer, data_set_integers
    generic :: set => data_set_scalar, data_set_vector, data_set_matrix, data_set_labels, &
      data_set_integer, data_set_integers
    procedure :: destroy => data_destroy
  end type

  type, public :: manychain_target
    type(c_ptr) :: handle = c_null_ptr
  contains
    procedure :: from_file, from_source, from_callback
    procedure :: destroy => target_destroy
  end type

  type, public :: manychain_options
    type(c_ptr) :: handle = c_null_ptr
  contains
    procedure, private :: set_text, set_real, set_integer
    generic :: set => set_text, set_real, set_integer
    procedure :: set_init, set_progress, set_stream, vary, truth
    procedure :: destroy => options_destroy
  end type

  type, public :: manychain_result
    type(c_ptr) :: handle = c_null_ptr
  contains
    procedure :: groups, posterior => get_posterior, draws => get_draws, json, number
    procedure :: write_draws, write_summary, write_report
    procedure :: destroy => result_destroy
  end type

  type, public :: manychain_variable
    character(:), allocatable :: name
    real(c_double) :: mean, sd, mcse_mean, q025, q05, q50, q95, q975, ess, rhat, rhat_nested
  end type

  type, public :: manychain_posterior
    character(:), allocatable :: label, reasons
    integer(c_int64_t) :: seed, chains, warmup, steps, nan_count
    real(c_double) :: acceptance
    logical :: converged
    type(manychain_variable), allocatable :: variables(:)
    integer, allocatable :: reason_kinds(:)  ! a MANYCHAIN_REASON_ for each line of reasons
  end type

  abstract interface
    integer(c_int) function manychain_log_density(points, count, dimension, log_density, user) &
        bind(c)
      import
      integer(c_size_t), value :: count, dimension
      real(c_double), intent(in) :: points(dimension, count)
      real(c_double), intent(out) :: log_density(count)
      type(c_ptr), value :: user
    end function

    integer(c_int) function manychain_progress(phase, fraction, steps, seconds, user) bind(c)
      import
      character(kind=c_char), intent(in) :: phase(*)
      real(c_double), value :: fraction, seconds
      integer(c_int64_t), value :: steps
      type(c_ptr), value :: user
    end function
  end interface

contains

  function manychain_last_error() result(text)
    character(:), allocatable :: text
    type(c_ptr) :: address
    address = c_last_error()
    text = from_c(address)
  end function

  function manychain_version() result(text)
    character(:), allocatable :: text
    type(c_ptr) :: address
    address = c_version()
    text = from_c(address)
  end function

  integer function data_read(self, file) result(status)
    class(manychain_data), intent(inout) :: self
    character(*), intent(in) :: file
    status = c_data_read(made_data(self%handle), to_c(file))
  end function

  integer function data_set_scalar(self, name, value) result(status)
    class(manychain_data), intent(inout) :: self
    character(*), intent(in) :: name
    real(c_double), intent(in) :: value
    status = c_data_set(made_data(self%handle), to_c(name), [value], 0_c_size_t, [0_c_size_t])
  end function

  integer function data_set_vector(self, name, values) result(status)
    class(manychain_data), intent(inout) :: self
    character(*), intent(in) :: name
    real(c_double), intent(in) :: values(:)
    status = c_data_set(made_data(self%handle), to_c(name), values, 1_c_size_t, &
                        shape(values, c_size_t))
  end function

  ! values(i, j) is the model's (i - 1, j - 1).
  integer function data_set_matrix(self, name, values) result(status)
    class(manychain_data), intent(inout) :: self
    character(*), intent(in) :: name
    real(c_double), intent(in) :: values(:, :)
    real(c_double), allocatable :: by_rows(:, :)
    allocate (by_rows, source=transpose(values))
    status = c_data_set(made_data(self%handle), to_c(name), by_rows, 2_c_size_t, &
                        shape(values, c_size_t))
  end function

  integer function data_set_integer(self, name, value) result(status)
    class(manychain_data), intent(inout) :: self
    character(*), intent(in) :: name
    integer, intent(in) :: value
    status = self%set(name, real(value, c_double))
  end function

  integer function data_set_integers(self, name, values) result(status)
    class(manychain_data), intent(inout) :: self
    character(*), intent(in) :: name
    integer, intent(in) :: values(:)
    status = self%set(name, real(values, c_double))
  end function

  integer function data_set_labels(self, name, labels) result(status)
    class(manychain_data), intent(inout) :: self
    character(*), intent(in) :: name, labels(:)
    type(c_texts), target :: texts
    call to_c_texts(labels, texts)
    status = c_data_set_labels(made_data(self%handle), to_c(name), texts%pointers, &
                               size(labels, kind=c_size_t))
  end function

  subroutine data_destroy(self)
    class(manychain_data), intent(inout) :: self
    call c_data_destroy(self%handle)
    self%handle = c_null_ptr
  end subroutine

  integer function from_file(self, file, data) result(status)
    class(manychain_target), intent(inout) :: self
    character(*), intent(in) :: file
    type(manychain_data), intent(in), optional :: data
    call self%destroy()
    status = c_target_from_file(to_c(file), data_handle(data), self%handle)
  end function

  integer function from_source(self, source, data) result(status)
    class(manychain_target), intent(inout) :: self
    character(*), intent(in) :: source
    type(manychain_data), intent(in), optional :: data
    call self%destroy()
    status = c_target_from_source(to_c(source), data_handle(data), self%handle)
  end function

  type(c_ptr) function data_handle(data)
    type(manychain_data), intent(in), optional :: data
    data_handle = c_null_ptr
    if (present(data)) data_handle = data%handle
  end function

  ! There is a parameter for each name. A bound that is absent, or is +-huge(), is no bound.
  integer function from_callback(self, callback, names, lower, upper, user, on_device) &
      result(status)
    use, intrinsic :: ieee_arithmetic, only: ieee_positive_inf, ieee_value
    class(manychain_target), intent(inout) :: self
    procedure(manychain_log_density) :: callback
    character(*), intent(in) :: names(:)
    real(c_double), intent(in), optional :: lower(size(names)), upper(size(names))
    type(c_ptr), intent(in), optional :: user
    logical, intent(in), optional :: on_device
    real(c_double) :: low(size(names)), high(size(names))
    type(c_texts), target :: texts
    integer(c_int) :: memory
    high = ieee_value(1.0_c_double, ieee_positive_inf)
    low = -high
    if (present(lower)) low = merge(low, lower, lower <= -huge(lower))
    if (present(upper)) high = merge(high, upper, upper >= huge(upper))
    memory = 0
    if (present(on_device)) memory = merge(1, 0, on_device)
    call to_c_texts(names, texts)
    call self%destroy()
    status = c_target_from_callback(c_funloc(callback), or_null(user), size(names, kind=c_size_t), &
                                    texts%pointers, low, high, memory, self%handle)
  end function

  type(c_ptr) function or_null(address)
    type(c_ptr), intent(in), optional :: address
    or_null = c_null_ptr
    if (present(address)) or_null = address
  end function

  subroutine target_destroy(self)
    class(manychain_target), intent(inout) :: self
    call c_target_destroy(self%handle)
    self%handle = c_null_ptr
  end subroutine

  integer function set_text(self, name, value) result(status)
    class(manychain_options), intent(inout) :: self
    character(*), intent(in) :: name, value
    status = c_options_set(made_options(self%handle), to_c(name), to_c(value))
  end function

  integer function set_real(self, name, value) result(status)
    class(manychain_options), intent(inout) :: self
    character(*), intent(in) :: name
    real(c_double), intent(in) :: value
    status = c_options_set_number(made_options(self%handle), to_c(name), value)
  end function

  integer function set_integer(self, name, value) result(status)
    class(manychain_options), intent(inout) :: self
    character(*), intent(in) :: name
    integer, intent(in) :: value
    status = self%set(name, real(value, c_double))
  end function

  integer function set_init(self, starts) result(status)
    class(manychain_options), intent(inout) :: self
    type(manychain_data), intent(in) :: starts
    status = c_options_set_init(made_options(self%handle), starts%handle)
  end function

  integer function set_progress(self, callback, user) result(status)
    class(manychain_options), intent(inout) :: self
    procedure(manychain_progress) :: callback
    type(c_ptr), intent(in), optional :: user
    status = c_options_set_progress(made_options(self%handle), c_funloc(callback), or_null(user))
  end function

  integer function set_stream(self, stream) result(status)
    class(manychain_options), intent(inout) :: self
    type(c_ptr), intent(in) :: stream
    status = c_options_set_stream(made_options(self%handle), stream)
  end function

  integer function vary(self, name, values) result(status)
    class(manychain_options), intent(inout) :: self
    character(*), intent(in) :: name, values(:)
    type(c_texts), target :: texts
    call to_c_texts(values, texts)
    status = c_options_vary(made_options(self%handle), to_c(name), texts%pointers, &
                            size(values, kind=c_size_t))
  end function

  integer function truth(self, variable, mean) result(status)
    class(manychain_options), intent(inout) :: self
    character(*), intent(in) :: variable
    real(c_double), intent(in) :: mean
    status = c_options_truth(made_options(self%handle), to_c(variable), mean)
  end function

  subroutine options_destroy(self)
    class(manychain_options), intent(inout) :: self
    call c_options_destroy(self%handle)
    self%handle = c_null_ptr
  end subroutine

  integer function manychain_sample(target, options, answer) result(status)
    type(manychain_target), intent(in) :: target
    type(manychain_options), intent(in) :: options
    type(manychain_result), intent(inout) :: answer
    call answer%destroy()
    status = c_sample(target%handle, options%handle, answer%handle)
  end function

  integer function manychain_sample_by(target, column, options, answer) result(status)
    type(manychain_target), intent(in) :: target
    character(*), intent(in) :: column
    type(manychain_options), intent(in) :: options
    type(manychain_result), intent(inout) :: answer
    call answer%destroy()
    status = c_sample_by(target%handle, to_c(column), options%handle, answer%handle)
  end function

  integer function manychain_calibrate(target, low, high, count, seeds, options, answer) &
      result(status)
    type(manychain_target), intent(in) :: target
    real(c_double), intent(in) :: low, high
    integer, intent(in) :: count, seeds
    type(manychain_options), intent(in) :: options
    type(manychain_result), intent(inout) :: answer
    call answer%destroy()
    status = c_calibrate(target%handle, low, high, int(count, c_int), int(seeds, c_int64_t), &
                         options%handle, answer%handle)
  end function

  integer function manychain_study(target, lengths, seeds, options, answer) result(status)
    type(manychain_target), intent(in) :: target
    integer, intent(in) :: lengths(:), seeds
    type(manychain_options), intent(in) :: options
    type(manychain_result), intent(inout) :: answer
    call answer%destroy()
    status = c_study(target%handle, int(lengths, c_int64_t), size(lengths, kind=c_size_t), &
                     int(seeds, c_int64_t), options%handle, answer%handle)
  end function

  integer function manychain_optimize(target, options, answer) result(status)
    type(manychain_target), intent(in) :: target
    type(manychain_options), intent(in) :: options
    type(manychain_result), intent(inout) :: answer
    call answer%destroy()
    status = c_optimize(target%handle, options%handle, answer%handle)
  end function

  ! Of values(draw, chain, variable). The variables are named x[0], x[1], ...
  integer function manychain_diagnose(values, options, answer) result(status)
    real(c_double), intent(in) :: values(:, :, :)
    type(manychain_options), intent(in) :: options
    type(manychain_result), intent(inout) :: answer
    call answer%destroy()
    status = c_diagnose(values, size(values, 3, c_size_t), size(values, 2, c_size_t), &
                        size(values, 1, c_size_t), c_null_ptr, options%handle, answer%handle)
  end function

  integer function groups(self, count) result(status)
    class(manychain_result), intent(in) :: self
    integer, intent(out) :: count
    integer(c_size_t) :: found
    found = 0
    status = c_result_groups(self%handle, found)
    count = int(found)
  end function

  ! Groups are counted from 1.
  integer function get_posterior(self, posterior, group) result(status)
    class(manychain_result), intent(in) :: self
    type(manychain_posterior), intent(out) :: posterior
    integer, intent(in), optional :: group
    type(c_posterior) :: p
    type(c_variable) :: v
    type(c_ptr) :: address
    integer(c_int), pointer :: kinds(:)
    integer(c_size_t) :: which, count, i
    which = 0
    if (present(group)) which = group - 1
    status = c_result_posterior(self%handle, which, p)
    if (status /= MANYCHAIN_OK) return
    posterior = manychain_posterior(label=null(), reasons=null(), seed=p%seed, chains=p%chains, &
                                    warmup=p%warmup, steps=p%steps, nan_count=p%nan_count, &
                                    acceptance=p%acceptance, converged=p%converged /= 0, &
                                    variables=null(), reason_kinds=null())
    posterior%label = from_c(p%label)
    posterior%reasons = from_c(p%reasons)
    status = c_result_reason_kinds(self%handle, which, address, count)
    if (status /= MANYCHAIN_OK) return
    allocate (posterior%reason_kinds(count))
    if (count > 0) then
      call c_f_pointer(address, kinds, [count])
      posterior%reason_kinds(:) = kinds
    end if
    allocate (posterior%variables(p%variables))
    do i = 1, p%variables
      status = c_result_variable(self%handle, which, i - 1, v)
      if (status /= MANYCHAIN_OK) return
      posterior%variables(i) = manychain_variable(null(), v%mean, v%sd, v%mcse_mean, v%q025, &
                                                  v%q05, v%q50, v%q95, v%q975, v%ess, v%rhat, &
                                                  v%rhat_nested)
      posterior%variables(i)%name = from_c(v%name)
    end do
  end function

  ! values(draw, chain, variable) points into the result, and so to the GPU if the draws are there.
  integer function get_draws(self, values) result(status)
    class(manychain_result), intent(in) :: self
    real(c_double), pointer, intent(out) :: values(:, :, :)
    type(c_draws) :: found
    nullify (values)
    status = c_result_draws(self%handle, found)
    if (status /= MANYCHAIN_OK) return
    call c_f_pointer(found%values, values, [found%draws, found%chains, found%variables])
  end function

  integer function json(self, text) result(status)
    class(manychain_result), intent(in) :: self
    character(:), allocatable, intent(out) :: text
    type(c_ptr) :: address
    text = ''
    status = c_result_json(self%handle, address)
    if (status == MANYCHAIN_OK) text = from_c(address)
  end function

  integer function number(self, path, value) result(status)
    class(manychain_result), intent(in) :: self
    character(*), intent(in) :: path
    real(c_double), intent(out) :: value
    status = c_result_number(self%handle, to_c(path), value)
  end function

  integer function write_draws(self, file) result(status)
    class(manychain_result), intent(in) :: self
    character(*), intent(in) :: file
    status = c_result_write_draws(self%handle, to_c(file))
  end function

  integer function write_summary(self, file) result(status)
    class(manychain_result), intent(in) :: self
    character(*), intent(in) :: file
    status = c_result_write_summary(self%handle, to_c(file))
  end function

  integer function write_report(self, file) result(status)
    class(manychain_result), intent(in) :: self
    character(*), intent(in) :: file
    status = c_result_write_report(self%handle, to_c(file))
  end function

  subroutine result_destroy(self)
    class(manychain_result), intent(inout) :: self
    call c_result_destroy(self%handle)
    self%handle = c_null_ptr
  end subroutine
end module
