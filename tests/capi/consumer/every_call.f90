! Makes each call of the module, which shows that its declarations agree with the C header.
module callbacks
  use, intrinsic :: iso_c_binding
  implicit none

contains

  ! A normal about the user's number, and a uniform.
  integer(c_int) function density(points, count, dimension, log_density, user) bind(c)
    integer(c_size_t), value :: count, dimension
    real(c_double), intent(in) :: points(dimension, count)
    real(c_double), intent(out) :: log_density(count)
    type(c_ptr), value :: user
    real(c_double), pointer :: centre
    call c_f_pointer(user, centre)
    log_density = -(points(1, :) - centre)**2 / 2
    density = merge(7, 0, centre > 100)
  end function

  integer(c_int) function impatient(phase, fraction, steps, seconds, user) bind(c)
    character(kind=c_char), intent(in) :: phase(*)
    real(c_double), value :: fraction, seconds
    integer(c_int64_t), value :: steps
    type(c_ptr), value :: user
    impatient = merge(1, 0, phase(1) == 'w' .and. steps > 5)
  end function
end module

program every_call
  use callbacks
  use manychain
  implicit none
  integer, parameter :: dp = c_double
  character(*), parameter :: model = 'void model(Model& m) { m += normal_lpdf(m.param("x"), ' // &
    'm.data("a")(0, 2) + m.data("y")[0] + m.integers("k")[1], m.scalar("sd") * m.integer("n")); }'
  type(manychain_data) :: data, starts
  type(manychain_target) :: target
  type(manychain_options) :: options
  type(manychain_result) :: answer, diagnosis
  type(manychain_posterior) :: p
  real(dp), target :: centre = -3
  real(dp), pointer :: draws(:, :, :)
  real(dp) :: x
  character(:), allocatable :: text
  integer :: groups

  call require(index(manychain_version(), '.') > 0)
  call ok(target%from_callback(density, ['mu   ', 'share'], [-huge(x), 2.0_dp], &
                               [huge(x), 4.0_dp], c_loc(centre)))
  call ok(options%set('chains', 40))
  call ok(options%set('ess', 2000.0_dp))
  call ok(options%set('seed', '11'))
  call ok(options%set('threads', 1))
  call ok(options%set_stream(c_null_ptr))
  call ok(starts%set('mu', 0.5_dp))
  call ok(options%set_init(starts))
  call ok(manychain_sample(target, options, answer))
  call ok(answer%posterior(p))
  call require(p%converged .and. p%seed == 11 .and. p%chains == 40 .and. p%reasons == '')
  call require(size(p%reason_kinds) == 0)
  call require(p%variables(1)%name // p%variables(2)%name == 'mushare')
  call require(all(abs(p%variables%mean - [-3, 3]) < 5 * p%variables%mcse_mean))
  call ok(answer%number('/variables/share/rhat', x))
  call require(x == p%variables(2)%rhat)
  call ok(answer%draws(draws))
  call require(size(draws, 2) == 40 .and. all(abs(draws(:, :, 2) - 3) < 1))
  call ok(manychain_diagnose(draws, options, diagnosis))
  call ok(diagnosis%number('/variables/x[1]/mean', x))
  call require(abs(x - sum(draws(:, :, 2)) / size(draws(:, :, 2))) < 1e-9)
  call ok(answer%write_draws('draws.csv'))
  call ok(answer%write_summary('summary.csv'))
  call ok(answer%write_report('report.html'))
  call ok(starts%read('draws.csv'))

  call ok(manychain_optimize(target, options, answer))
  call ok(answer%number('/mode/mu', x))
  call require(abs(x + 3) < 1e-3)
  call ok(options%vary('move', ['uniform ', 'gaussian']))
  call ok(options%truth('mu', centre))
  call ok(manychain_study(target, [20, 40, 80], 2, options, answer))
  call ok(answer%number('/rows', x))
  call require(x == 6)
  call ok(manychain_calibrate(target, 0.5_dp, 8.0_dp, 3, 2, options, answer))
  call ok(answer%json(text))
  call require(index(text, '"best"') > 0)

  centre = 101
  call require(manychain_sample(target, options, answer) == MANYCHAIN_CALLBACK_FAILED)
  call require(index(manychain_last_error(), 'returned 7') > 0)
  call require(answer%posterior(p) == MANYCHAIN_BAD_INPUT)
  centre = 0
  call ok(options%set_progress(impatient))
  call require(manychain_sample(target, options, answer) == MANYCHAIN_STOPPED)
  call options%destroy()

  call require(target%from_file('absent.cpp') == MANYCHAIN_BAD_INPUT)
  call ok(data%set('site', ['north', 'west ']))
  call ok(data%set('y', [0.0_dp, 100.0_dp]))
  call ok(data%set('a', reshape([1, 2, 3, 4, 5, 6] * 1.0_dp, [2, 3])))
  call ok(data%set('k', [0, 20, 0]))
  call ok(data%set('sd', 0.5_dp))
  call ok(data%set('n', 1))
  call ok(target%from_source(model, data))
  call ok(manychain_sample(target, options, answer))
  call ok(answer%posterior(p))
  call require(abs(p%variables(1)%mean - 25) < 5 * p%variables(1)%mcse_mean)
  call data%destroy()
  call ok(data%set('site', ['north', 'west ']))
  call ok(data%set('y', [0.0_dp, 100.0_dp]))
  call ok(target%from_source('void model(Model& m) { m += -square(m.param("x") - ' // &
                             'm.data("y")[0]); }', data))
  call ok(manychain_sample_by(target, 'site', options, answer))
  call ok(answer%groups(groups))
  call ok(answer%posterior(p, groups))
  call require(p%label == 'west' .and. abs(p%variables(1)%mean - 100) < 5 * p%variables(1)%mcse_mean)
  call ok(options%set('steps', 20))
  call ok(options%set('ess', 1e6_dp))
  call ok(manychain_sample(target, options, answer))
  call ok(answer%posterior(p))
  call require(any(p%reason_kinds == MANYCHAIN_REASON_TOO_FEW_DRAWS))

  call data%destroy()
  call starts%destroy()
  call target%destroy()
  call answer%destroy()
  call diagnosis%destroy()

contains

  subroutine require(condition)
    logical, intent(in) :: condition
    integer, save :: checks = 0
    checks = checks + 1
    if (condition) return
    print *, 'check', checks, 'failed; the last error was: ', manychain_last_error()
    error stop
  end subroutine

  subroutine ok(status)
    integer, intent(in) :: status
    call require(status == MANYCHAIN_OK)
  end subroutine
end program
