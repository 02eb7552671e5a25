! The Fortran interface of Tracy 0.12 to 0.14, on Lapse. Compile it with the program, and link
! TracyClient.
!
! Lapse copies every name, so unlike in Tracy a name need not end in tracy_null_char, nor last.
module tracy
  use, intrinsic :: iso_c_binding
  implicit none
  private

  public :: tracy_zone_context, tracy_source_location_data
  public :: tracy_startup_profiler, tracy_shutdown_profiler, tracy_profiler_started
  public :: tracy_connected, tracy_set_thread_name, tracy_appinfo
  public :: tracy_alloc_srcloc, tracy_zone_begin, tracy_zone_end, tracy_zone_set_properties
  public :: tracy_frame_mark, tracy_frame_start, tracy_frame_end, tracy_image
  public :: tracy_memory_alloc, tracy_memory_free, tracy_memory_discard
  public :: tracy_message, tracy_plot, tracy_plot_config, tracy_fiber_enter, tracy_fiber_leave

  integer, parameter :: i32 = c_int32_t, i64 = c_int64_t

  character(kind=c_char), parameter, public :: tracy_null_char = c_null_char
  integer(i32), parameter, public :: TRACY_PLOTFORMAT_NUMBER = 0, TRACY_PLOTFORMAT_MEMORY = 1, &
                                     TRACY_PLOTFORMAT_PERCENTAGE = 2, TRACY_PLOTFORMAT_WATT = 3

  type :: color_table
#define LAPSE_TRACY_COLOR(name, r, g, b) integer(i32) :: name = 65536*r + 256*g + b
#include "lapse_tracy/colors.def"
  end type
  type(color_table), parameter, public :: TracyColors = color_table()

  type, bind(c) :: tracy_zone_context
    integer(i32) :: id, active
  end type

  type, bind(c) :: tracy_source_location_data
    type(c_ptr) :: name, function, file
    integer(i32) :: line, color
  end type

  interface tracy_zone_begin
    module procedure begin_allocated, begin_described
  end interface

  interface tracy_plot
    module procedure plot_integer, plot_single, plot_double
  end interface

  interface
    subroutine tracy_startup_profiler() bind(c, name='___tracy_startup_profiler')
    end subroutine

    subroutine tracy_shutdown_profiler() bind(c, name='___tracy_shutdown_profiler')
    end subroutine

    subroutine tracy_fiber_leave() bind(c, name='___tracy_fiber_leave')
    end subroutine

    subroutine tracy_zone_end(ctx) bind(c, name='___tracy_emit_zone_end')
      import
      type(tracy_zone_context), value :: ctx
    end subroutine
  end interface

  ! The rest of the C interface, by shape.
  abstract interface
    integer(i32) function question() bind(c)
      import
    end function

    subroutine with_name(name) bind(c)
      import
      character(kind=c_char), intent(in) :: name(*)
    end subroutine

    subroutine zone_note(zone, text, length) bind(c)
      import
      type(tracy_zone_context), value :: zone
      character(kind=c_char), intent(in) :: text(*)
      integer(c_size_t), value :: length
    end subroutine
  end interface

  procedure(question), bind(c, name='___tracy_profiler_started') :: c_started
  procedure(question), bind(c, name='___tracy_connected') :: c_connected
  procedure(with_name), bind(c, name='___tracy_set_thread_name') :: c_thread_name
  procedure(with_name), bind(c, name='___tracy_fiber_enter') :: c_fiber_enter
  procedure(with_name), bind(c, name='___tracy_emit_frame_mark') :: c_frame_mark
  procedure(with_name), bind(c, name='___tracy_emit_frame_mark_start') :: c_frame_start
  procedure(with_name), bind(c, name='___tracy_emit_frame_mark_end') :: c_frame_end
  procedure(zone_note), bind(c, name='___tracy_emit_zone_text') :: c_zone_text
  procedure(zone_note), bind(c, name='___tracy_emit_zone_name') :: c_zone_name

  interface
    integer(i64) function c_location(line, file, file_length, function, function_length, name, &
                                     name_length, color) bind(c, name='___tracy_alloc_srcloc_name')
      import
      integer(i32), value :: line, color
      character(kind=c_char), intent(in) :: file(*), function(*), name(*)
      integer(c_size_t), value :: file_length, function_length, name_length
    end function

    type(tracy_zone_context) function c_begin_allocated(location, depth, active) &
      bind(c, name='___tracy_emit_zone_begin_alloc_callstack')
      import
      integer(i64), value :: location
      integer(i32), value :: depth, active
    end function

    type(tracy_zone_context) function c_begin_described(location, depth, active) &
      bind(c, name='___tracy_emit_zone_begin_callstack')
      import
      type(tracy_source_location_data), intent(in) :: location
      integer(i32), value :: depth, active
    end function

    subroutine c_zone_color(zone, color) bind(c, name='___tracy_emit_zone_color')
      import
      type(tracy_zone_context), value :: zone
      integer(i32), value :: color
    end subroutine

    subroutine c_zone_value(zone, number) bind(c, name='___tracy_emit_zone_value')
      import
      type(tracy_zone_context), value :: zone
      integer(i64), value :: number
    end subroutine

    subroutine c_alloc(address, bytes, depth, secure, pool) &
      bind(c, name='___tracy_emit_memory_alloc_callstack_named')
      import
      type(c_ptr), value :: address
      integer(c_size_t), value :: bytes
      integer(i32), value :: depth, secure
      character(kind=c_char), intent(in) :: pool(*)
    end subroutine

    subroutine c_free(address, depth, secure, pool) &
      bind(c, name='___tracy_emit_memory_free_callstack_named')
      import
      type(c_ptr), value :: address
      integer(i32), value :: depth, secure
      character(kind=c_char), intent(in) :: pool(*)
    end subroutine

    subroutine c_discard(pool, secure, depth) bind(c, name='___tracy_emit_memory_discard_callstack')
      import
      character(kind=c_char), intent(in) :: pool(*)
      integer(i32), value :: secure, depth
    end subroutine

    subroutine c_message(text, length, color, depth) bind(c, name='___tracy_emit_messageC')
      import
      character(kind=c_char), intent(in) :: text(*)
      integer(c_size_t), value :: length
      integer(i32), value :: color, depth
    end subroutine

    subroutine c_appinfo(text, length) bind(c, name='___tracy_emit_message_appinfo')
      import
      character(kind=c_char), intent(in) :: text(*)
      integer(c_size_t), value :: length
    end subroutine

    subroutine c_image(pixels, width, height, offset, flip) &
      bind(c, name='___tracy_emit_frame_image')
      import
      type(c_ptr), value :: pixels
      integer(c_int16_t), value :: width, height
      integer(c_int8_t), value :: offset
      integer(i32), value :: flip
    end subroutine

    subroutine c_plot(name, number) bind(c, name='___tracy_emit_plot')
      import
      character(kind=c_char), intent(in) :: name(*)
      real(c_double), value :: number
    end subroutine

    subroutine c_plot_integer(name, number) bind(c, name='___tracy_emit_plot_int')
      import
      character(kind=c_char), intent(in) :: name(*)
      integer(i64), value :: number
    end subroutine

    subroutine c_plot_config(name, form, step, fill, color) &
      bind(c, name='___tracy_emit_plot_config')
      import
      character(kind=c_char), intent(in) :: name(*)
      integer(i32), value :: form, step, fill, color
    end subroutine
  end interface

contains

  ! Procedures are recursive so that no compiler gives their variables static storage, or takes a
  ! second thread for a second call.

  recursive integer(i32) function or_zero(number)
    integer(i32), intent(in), optional :: number
    or_zero = 0
    if (present(number)) or_zero = number
  end function

  recursive integer(i32) function flag(given, otherwise)
    logical(1), intent(in), optional :: given
    integer, intent(in) :: otherwise
    flag = int(otherwise, i32)
    if (present(given)) flag = merge(1_i32, 0_i32, given)
  end function

  ! An empty name is that of the main set of frames, and of the default pool. A function's result
  ! would have its length in static storage under gfortran.
  recursive subroutine terminate(name, c_name)
    character(*, c_char), intent(in), optional :: name
    character(:, c_char), allocatable, intent(out) :: c_name
    c_name = c_null_char
    if (present(name)) c_name = name//c_null_char
  end subroutine

  recursive subroutine call_with_name(c_procedure, name)
    procedure(with_name) :: c_procedure
    character(*, c_char), intent(in), optional :: name
    character(:, c_char), allocatable :: c_name
    call terminate(name, c_name)
    call c_procedure(c_name)
  end subroutine

  recursive logical(1) function tracy_profiler_started()
    tracy_profiler_started = logical(c_started() /= 0, 1)
  end function

  recursive logical(1) function tracy_connected()
    tracy_connected = logical(c_connected() /= 0, 1)
  end function

  recursive subroutine tracy_set_thread_name(name)
    character(*, c_char), intent(in) :: name
    call call_with_name(c_thread_name, name)
  end subroutine

  recursive subroutine tracy_fiber_enter(fiber_name)
    character(*, c_char), intent(in) :: fiber_name
    call call_with_name(c_fiber_enter, fiber_name)
  end subroutine

  recursive subroutine tracy_appinfo(info)
    character(*, c_char), intent(in) :: info
    call c_appinfo(info, len(info, c_size_t))
  end subroutine

  recursive integer(i64) function tracy_alloc_srcloc(line, source, function_name, zone_name, color)
    integer(i32), intent(in) :: line
    character(*, c_char), intent(in) :: source, function_name
    character(*, c_char), intent(in), optional :: zone_name
    integer(i32), intent(in), optional :: color
    if (present(zone_name)) then
      tracy_alloc_srcloc = named(zone_name)
    else
      tracy_alloc_srcloc = named(function_name)
    end if
  contains
    recursive integer(i64) function named(name)
      character(*, c_char), intent(in) :: name
      named = c_location(line, source, len(source, c_size_t), function_name, &
                         len(function_name, c_size_t), name, len(name, c_size_t), or_zero(color))
    end function
  end function

  recursive type(tracy_zone_context) function begin_allocated(srcloc, depth, active)
    integer(i64), intent(in) :: srcloc
    integer(i32), intent(in), optional :: depth
    logical(1), intent(in), optional :: active
    begin_allocated = c_begin_allocated(srcloc, or_zero(depth), flag(active, 1))
  end function

  recursive type(tracy_zone_context) function begin_described(srcloc, depth, active)
    type(tracy_source_location_data), intent(in) :: srcloc
    integer(i32), intent(in), optional :: depth
    logical(1), intent(in), optional :: active
    begin_described = c_begin_described(srcloc, or_zero(depth), flag(active, 1))
  end function

  recursive subroutine tracy_zone_set_properties(ctx, text, name, color, value)
    type(tracy_zone_context), intent(in) :: ctx
    character(*, c_char), intent(in), optional :: text, name
    integer(i32), intent(in), optional :: color
    integer(i64), intent(in), optional :: value
    if (present(text)) call c_zone_text(ctx, text, len(text, c_size_t))
    if (present(name)) call c_zone_name(ctx, name, len(name, c_size_t))
    if (present(color)) call c_zone_color(ctx, color)
    if (present(value)) call c_zone_value(ctx, value)
  end subroutine

  recursive subroutine tracy_frame_mark(name)
    character(*, c_char), intent(in), optional :: name
    call call_with_name(c_frame_mark, name)
  end subroutine

  recursive subroutine tracy_frame_start(name)
    character(*, c_char), intent(in), optional :: name
    call call_with_name(c_frame_start, name)
  end subroutine

  recursive subroutine tracy_frame_end(name)
    character(*, c_char), intent(in), optional :: name
    call call_with_name(c_frame_end, name)
  end subroutine

  recursive subroutine tracy_image(image, w, h, offset, flip)
    type(c_ptr), intent(in) :: image
    integer(c_int16_t), intent(in) :: w, h
    integer(c_int8_t), intent(in), optional :: offset
    logical(1), intent(in), optional :: flip
    integer(c_int8_t) :: frames_ago
    frames_ago = 0
    if (present(offset)) frames_ago = offset
    call c_image(image, w, h, frames_ago, flag(flip, 0))
  end subroutine

  recursive subroutine tracy_memory_alloc(ptr, size, name, depth, secure)
    type(c_ptr), intent(in) :: ptr
    integer(c_size_t), intent(in) :: size
    character(*, c_char), intent(in), optional :: name
    integer(i32), intent(in), optional :: depth
    logical(1), intent(in), optional :: secure
    character(:, c_char), allocatable :: pool
    call terminate(name, pool)
    call c_alloc(ptr, size, or_zero(depth), flag(secure, 0), pool)
  end subroutine

  recursive subroutine tracy_memory_free(ptr, name, depth, secure)
    type(c_ptr), intent(in) :: ptr
    character(*, c_char), intent(in), optional :: name
    integer(i32), intent(in), optional :: depth
    logical(1), intent(in), optional :: secure
    character(:, c_char), allocatable :: pool
    call terminate(name, pool)
    call c_free(ptr, or_zero(depth), flag(secure, 0), pool)
  end subroutine

  recursive subroutine tracy_memory_discard(name, depth, secure)
    character(*, c_char), intent(in) :: name
    integer(i32), intent(in), optional :: depth
    logical(1), intent(in), optional :: secure
    call c_discard(name//c_null_char, flag(secure, 0), or_zero(depth))
  end subroutine

  recursive subroutine tracy_message(msg, color, depth)
    character(*, c_char), intent(in) :: msg
    integer(i32), intent(in), optional :: color, depth
    call c_message(msg, len(msg, c_size_t), or_zero(color), or_zero(depth))
  end subroutine

  recursive subroutine plot_integer(name, val)
    character(*, c_char), intent(in) :: name
    integer(i64), intent(in) :: val
    call c_plot_integer(name//c_null_char, val)
  end subroutine

  recursive subroutine plot_single(name, val)
    character(*, c_char), intent(in) :: name
    real(c_float), intent(in) :: val
    call plot_double(name, real(val, c_double))
  end subroutine

  recursive subroutine plot_double(name, val)
    character(*, c_char), intent(in) :: name
    real(c_double), intent(in) :: val
    call c_plot(name//c_null_char, val)
  end subroutine

  recursive subroutine tracy_plot_config(name, type, step, fill, color)
    character(*, c_char), intent(in) :: name
    integer(i32), intent(in), optional :: type, color
    logical(1), intent(in), optional :: step, fill
    call c_plot_config(name//c_null_char, or_zero(type), flag(step, 0), flag(fill, 1), &
                       or_zero(color))
  end subroutine

end module
