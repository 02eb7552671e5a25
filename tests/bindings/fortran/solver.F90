! Uses all of the module, on the manual clock, beside the C of engine.c.
module callbacks
  use lapse
  implicit none
contains
  subroutine think() bind(c)
    type(lapse_zone) :: zone
    call lapse_begin(zone, 'think', file='solver.F90', line=__LINE__, color=int(z'ff8000'))
    call lapse_zone_text(zone, 'text   ')
    call lapse_zone_value(zone, -7)
    call lapse_end(zone)
  end subroutine
end module

program solver
  use, intrinsic :: iso_c_binding
  use callbacks
  use lapse
  implicit none
  interface
    subroutine advance(ns) bind(c)
      import
      integer(c_int64_t), value :: ns
    end subroutine
    subroutine step_engine(call_back) bind(c)
      import
      type(c_funptr), value :: call_back
    end subroutine
  end interface
  type(lapse_zone) :: zone, inner
  type(lapse_site) :: hot
  character(20) :: padded = 'step'
  integer :: step, i

  do step = 0, 1
    call lapse_begin(zone, padded)
    call lapse_zone_value(zone, 2_c_int64_t**40)
    call step_engine(c_funloc(think))
    call lapse_begin(inner, 'slow', if_slower_ns=10)
    call advance(9_c_int64_t + step)
    call lapse_end(inner)
    call lapse_end(zone)
    call lapse_frame()
    call lapse_frame(padded)
  end do
  call lapse_plot(padded, 1)
  call lapse_plot('step', 2_c_int64_t**40)
  call lapse_plot('step', 0.5)
  call lapse_plot('step', 0.25_c_double)
  call lapse_message(padded)
  call lapse_message('low', lapse_warning)

  hot = lapse_define_site('hot')
  !$omp parallel do private(zone, inner) num_threads(4) schedule(static)
  do i = 1, 40000
    call lapse_begin(zone, hot)
    call lapse_begin(inner, merge('even', 'odd ', mod(i, 2) == 0))
    call lapse_end(inner)
    call lapse_end(zone)
  end do

  call lapse_suspend()
  if (lapse_is_recording()) error stop
  call lapse_begin(zone, 'suspended')
  call lapse_resume()
  call lapse_end(zone)
end program
