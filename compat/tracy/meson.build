# Stands in for Tracy as a Meson subproject.
project('tracy', 'cpp', version: '0.14.0', meson_version: '>=0.56')

arguments = get_option('tracy_enable') ? ['-DTRACY_ENABLE', '-DLAPSE_ENABLE'] : []
foreach name : [
  'on_demand', 'no_exit', 'manual_lifetime', 'callstack', 'debuginfod', 'delayed_init', 'fibers',
  'ignore_memory_faults', 'libunwind_backtrace', 'no_broadcast', 'no_callstack',
  'no_callstack_inlines', 'no_code_transfer', 'no_context_switch', 'no_crash_handler',
  'no_frame_image', 'no_sampling', 'no_system_tracing', 'no_verify', 'no_vsync_capture',
  'only_ipv4', 'only_localhost', 'symbol_offline_resolve', 'timer_fallback', 'verbose',
]
  if get_option(name)
    arguments += '-DTRACY_' + name.to_upper()
  endif
endforeach

exports = get_option('default_library') == 'static' ? [] : ['-DTRACY_EXPORTS']
zstd = dependency('libzstd', required: false)
threads = dependency('threads')
system = []
foreach name : host_machine.system() == 'windows' ? ['ws2_32', 'advapi32'] : ['dl']
  system += meson.get_compiler('cpp').find_library(name, required: false)
endforeach

# A parent's debug build should be profiled, not slowed by an unoptimised drain.
tracy = library('tracy', 'public/TracyClient.cpp',
  cpp_args: arguments + exports + (zstd.found() ? ['-DLAPSE_HAVE_ZSTD'] : []),
  dependencies: [threads, system, zstd],
  override_options: ['optimization=2'],
  install: true)

tracy_dep = declare_dependency(
  compile_args: arguments,
  include_directories: include_directories('public', 'public/tracy', is_system: true),
  link_with: tracy,
  dependencies: threads)
meson.override_dependency('tracy', tracy_dep)
