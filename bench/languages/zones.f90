! Prints the mean nanoseconds of a zone that is begun by its name or at its site: zones_fortran HOW.
program zones
  use, intrinsic :: iso_fortran_env, only: int64, real64
  use lapse
  implicit none
  integer, parameter :: repeats = 500000
  type(lapse_site) :: site
  type(lapse_zone) :: zone
  integer(int64) :: start, finish, rate
  character(8) :: how
  integer :: i

  call get_command_argument(1, how)
  site = lapse_define_site('apply Laplacian')
  call system_clock(start, rate)
  if (how == 'site') then
    do i = 1, repeats
      call lapse_begin(zone, site)
      call lapse_end(zone)
    end do
  else
    do i = 1, repeats
      call lapse_begin(zone, 'apply Laplacian')
      call lapse_end(zone)
    end do
  end if
  call system_clock(finish)
  print '(f0.3)', 1.0e9_real64*real(finish - start, real64)/real(rate, real64)/repeats
end program
