! Marks a Fortran program for the Lapse profiler, in the same trace as any C in the process.
!
! Compiled modules differ between compilers, so this file is compiled with the program. It is
! Fortran 2008. Everything in it may be called from any thread. Texts lose their trailing blanks.
module lapse
  use, intrinsic :: iso_c_binding
  implicit none
  private

  public :: lapse_zone, lapse_site, lapse_define_site, lapse_begin, lapse_end
  public :: lapse_zone_text, lapse_zone_value, lapse_frame, lapse_plot, lapse_message
  public :: lapse_suspend, lapse_resume, lapse_is_recording

  ! An open zone. Each thread needs its own, so in OpenMP it is private.
  type :: lapse_zone
    private
    integer(c_int32_t) :: token = 0
  end type

  ! A place in the source that was looked up once, for zones in a hot loop. Threads may share one.
  type :: lapse_site
    private
    type(c_ptr) :: address = c_null_ptr
  end type

  integer, parameter, public :: lapse_trace = 0, lapse_debug = 1, lapse_info = 2, &
                                lapse_warning = 3, lapse_error = 4, lapse_fatal = 5

  interface lapse_begin
    module procedure begin_by_name, begin_at_site
  end interface

  interface lapse_zone_value
    module procedure zone_value_32, zone_value_64
  end interface

  interface lapse_plot
    module procedure plot_integer_32, plot_integer_64, plot_real_32, plot_real_64
  end interface

  ! <lapse/lapse.h>

  integer(c_int), parameter :: value_is_int64 = 8

  type, bind(c) :: site_description
    type(c_ptr) :: name, function, file
    integer(c_int32_t) :: line, color
    integer(c_int16_t) :: status, flags
    integer(c_int32_t) :: id
  end type

  interface
    subroutine lapse_suspend() bind(c)
    end subroutine

    subroutine lapse_resume() bind(c)
    end subroutine

    integer(c_int) function c_is_recording() bind(c, name='lapse_is_recording')
      import
    end function

    type(c_ptr) function c_site_define(description) bind(c, name='lapse_site_define')
      import
      type(site_description), intent(in) :: description
    end function

    integer(c_int32_t) function c_begin(site) bind(c, name='lapse_begin')
      import
      type(c_ptr), value :: site
    end function

    integer(c_int32_t) function c_begin_if_slower(site, ns) bind(c, name='lapse_begin_if_slower')
      import
      type(c_ptr), value :: site
      integer(c_int64_t), value :: ns
    end function

    subroutine c_end(token) bind(c, name='lapse_end')
      import
      integer(c_int32_t), value :: token
    end subroutine

    subroutine c_zone_text(token, text, length) bind(c, name='lapse_zone_text')
      import
      integer(c_int32_t), value :: token
      character(kind=c_char), intent(in) :: text(*)
      integer(c_size_t), value :: length
    end subroutine

    subroutine c_zone_value(token, number) bind(c, name='lapse_zone_value')
      import
      integer(c_int32_t), value :: token
      integer(c_int64_t), value :: number
    end subroutine

    integer(c_int32_t) function c_frame_set_define(name) bind(c, name='lapse_frame_set_define')
      import
      character(kind=c_char), intent(in) :: name(*)
    end function

    subroutine c_frame(set) bind(c, name='lapse_frame')
      import
      integer(c_int32_t), value :: set
    end subroutine

    integer(c_int32_t) function c_plot_define(name) bind(c, name='lapse_plot_define')
      import
      character(kind=c_char), intent(in) :: name(*)
    end function

    subroutine c_plot(plot, number) bind(c, name='lapse_plot')
      import
      integer(c_int32_t), value :: plot
      real(c_double), value :: number
    end subroutine

    subroutine c_value(plot, value_type, number) bind(c, name='lapse_value')
      import
      integer(c_int32_t), value :: plot
      integer(c_int), value :: value_type
      integer(c_int64_t), intent(in) :: number
    end subroutine

    subroutine c_message(severity, color, text, length) bind(c, name='lapse_message')
      import
      integer(c_int), value :: severity
      integer(c_int32_t), value :: color
      character(kind=c_char), intent(in) :: text(*)
      integer(c_size_t), value :: length
    end subroutine
  end interface

contains

  ! Procedures are recursive so that no compiler gives their variables static storage, or takes a
  ! second thread for a second call.

  ! `color` is Z'RRGGBB'. With the preprocessor, `file` and `line` may be __FILE__ and __LINE__.
  recursive type(lapse_site) function lapse_define_site(name, file, line, color) result(site)
    character(*), intent(in) :: name
    character(*), intent(in), optional :: file
    integer, intent(in), optional :: line, color
    if (present(file)) then
      site = define_site(name, file, line, color)
    else
      site = define_site(name, '', line, color)
    end if
  end function

  recursive type(lapse_site) function define_site(name, file, line, color) result(site)
    character(*), intent(in) :: name, file
    integer, intent(in), optional :: line, color
    character(len(name) + 1, c_char), target :: c_name
    character(len(file) + 1, c_char), target :: c_file
    type(site_description) :: description
    call terminate(name, c_name)
    call terminate(file, c_file)
    description = site_description(c_loc(c_name), c_null_ptr, c_loc(c_file), 0, 0, 0, 0, 0)
    if (present(line)) description%line = int(line, c_int32_t)
    if (present(color)) description%color = int(color, c_int32_t)
    site%address = c_site_define(description)
  end function

  ! Unlike trim and //, this takes nothing from the heap.
  recursive subroutine terminate(text, c_text)
    character(*), intent(in) :: text
    character(*, c_char), intent(out) :: c_text
    integer :: after
    after = len_trim(text) + 1
    c_text = text
    c_text(after:after) = c_null_char
  end subroutine

  ! With `if_slower_ns`, a zone that is quicker than that is dropped with its children.
  recursive subroutine begin_at_site(zone, site, if_slower_ns)
    type(lapse_zone), intent(out) :: zone
    type(lapse_site), intent(in) :: site
    integer, intent(in), optional :: if_slower_ns
    if (present(if_slower_ns)) then
      zone%token = c_begin_if_slower(site%address, int(if_slower_ns, c_int64_t))
    else
      zone%token = c_begin(site%address)
    end if
  end subroutine

  recursive subroutine begin_by_name(zone, name, file, line, color, if_slower_ns)
    type(lapse_zone), intent(out) :: zone
    character(*), intent(in) :: name
    character(*), intent(in), optional :: file
    integer, intent(in), optional :: line, color, if_slower_ns
    if (lapse_is_recording()) then
      call begin_at_site(zone, lapse_define_site(name, file, line, color), if_slower_ns)
    end if
  end subroutine

  ! Zones end innermost first, on the thread that began them.
  recursive subroutine lapse_end(zone)
    type(lapse_zone), intent(in) :: zone
    call c_end(zone%token)
  end subroutine

  ! Texts add up, one a line.
  recursive subroutine lapse_zone_text(zone, text)
    type(lapse_zone), intent(in) :: zone
    character(*), intent(in) :: text
    call c_zone_text(zone%token, text, len_trim(text, c_size_t))
  end subroutine

  recursive subroutine zone_value_32(zone, number)
    type(lapse_zone), intent(in) :: zone
    integer(c_int32_t), intent(in) :: number
    call c_zone_value(zone%token, int(number, c_int64_t))
  end subroutine

  recursive subroutine zone_value_64(zone, number)
    type(lapse_zone), intent(in) :: zone
    integer(c_int64_t), intent(in) :: number
    call c_zone_value(zone%token, number)
  end subroutine

  ! Ends a frame, such as a time step, and begins the next: of the main set, or of a named one.
  recursive subroutine lapse_frame(name)
    character(*), intent(in), optional :: name
    if (present(name)) then
      call c_frame(c_frame_set_define(trim(name)//c_null_char))
    else
      call c_frame(0_c_int32_t)
    end if
  end subroutine

  recursive subroutine plot_integer_32(name, number)
    character(*), intent(in) :: name
    integer(c_int32_t), intent(in) :: number
    call plot_integer_64(name, int(number, c_int64_t))
  end subroutine

  recursive subroutine plot_integer_64(name, number)
    character(*), intent(in) :: name
    integer(c_int64_t), intent(in) :: number
    call c_value(c_plot_define(trim(name)//c_null_char), value_is_int64, number)
  end subroutine

  recursive subroutine plot_real_32(name, number)
    character(*), intent(in) :: name
    real(c_float), intent(in) :: number
    call plot_real_64(name, real(number, c_double))
  end subroutine

  recursive subroutine plot_real_64(name, number)
    character(*), intent(in) :: name
    real(c_double), intent(in) :: number
    call c_plot(c_plot_define(trim(name)//c_null_char), number)
  end subroutine

  ! `severity` is from lapse_trace to lapse_fatal, and else lapse_info.
  recursive subroutine lapse_message(text, severity)
    character(*), intent(in) :: text
    integer, intent(in), optional :: severity
    integer(c_int) :: c_severity
    c_severity = lapse_info
    if (present(severity)) c_severity = int(severity, c_int)
    call c_message(c_severity, 0_c_int32_t, text, len_trim(text, c_size_t))
  end subroutine

  ! Whether there is an output, and nothing is suspended.
  recursive logical function lapse_is_recording()
    lapse_is_recording = c_is_recording() /= 0
  end function

end module
