! A program that is written for Tracy's module, and uses all of it.
program for_tracy
  use, intrinsic :: iso_c_binding
  use tracy
  implicit none
  character(*), parameter :: pool = 'pool'//tracy_null_char
  character(7, c_char), target :: fixed = 'static'//c_null_char
  integer(c_int8_t), target :: pixels(4, 4, 4) = 0
  type(tracy_source_location_data) :: described
  type(tracy_zone_context) :: outer, inner
  integer(c_int64_t) :: srcloc

  if (.not. tracy_profiler_started()) call tracy_startup_profiler()
  if (.not. tracy_connected()) error stop
  call tracy_set_thread_name('solver')
  call tracy_appinfo('version 1')

  srcloc = tracy_alloc_srcloc(19, 'a.f90', 'solve', zone_name='outer', color=TracyColors%Red)
  outer = tracy_zone_begin(srcloc, depth=3)
  call tracy_zone_set_properties(outer, text='text', name='label', color=TracyColors%Blue, &
                                 value=5_c_int64_t)
  srcloc = tracy_alloc_srcloc(23, 'a.f90', 'solve')
  call tracy_zone_end(tracy_zone_begin(srcloc))
  srcloc = tracy_alloc_srcloc(25, 'a.f90', 'inactive')
  call tracy_zone_end(tracy_zone_begin(srcloc, active=.false._1))
  described = tracy_source_location_data(c_loc(fixed), c_loc(fixed), c_loc(fixed), 27, 0)
  inner = tracy_zone_begin(described)
  call tracy_message('hello', color=TracyColors%X11Purple)
  call tracy_zone_end(inner)
  call tracy_zone_end(outer)

  call tracy_fiber_enter('fiber'//tracy_null_char)
  call tracy_message('on a fiber')
  call tracy_fiber_leave()

  call tracy_memory_alloc(c_loc(pixels), 64_c_size_t)
  call tracy_memory_free(c_loc(pixels))
  call tracy_memory_alloc(c_loc(pixels), 32_c_size_t, name=pool, depth=2, secure=.true._1)
  call tracy_memory_discard(pool)

  call tracy_plot_config('load'//tracy_null_char, type=TRACY_PLOTFORMAT_MEMORY, fill=.false._1)
  call tracy_plot('load'//tracy_null_char, 1_c_int64_t)
  call tracy_plot('load', 0.5)
  call tracy_plot(name='load', val=0.25_c_double)

  call tracy_image(c_loc(pixels), 4_c_int16_t, 4_c_int16_t, flip=.true._1)
  call tracy_frame_mark()
  call tracy_frame_mark('audio'//tracy_null_char)
  call tracy_frame_start('io'//tracy_null_char)
  call tracy_frame_end('io'//tracy_null_char)
  call tracy_shutdown_profiler()
end program
