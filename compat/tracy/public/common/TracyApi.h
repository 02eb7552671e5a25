/* The helper macros that programs use in their own copies of Tracy's macros. */
#ifndef LAPSE_TRACY_API_H
#define LAPSE_TRACY_API_H

#ifndef _WIN32
#define TRACY_API __attribute__((visibility("default")))
#elif defined(TRACY_EXPORTS)
#define TRACY_API __declspec(dllexport)
#elif defined(TRACY_IMPORTS)
#define TRACY_API __declspec(dllimport)
#else
#define TRACY_API
#endif

#ifndef TracyFunction
#define TracyFunction __FUNCTION__
#endif
#ifndef TracyFile
#define TracyFile __FILE__
#endif
/* Under MSVC's /ZI, __LINE__ is a variable unless it is pasted. */
#if !defined(TracyLine) && defined(_MSC_VER)
#define TracyLine TracyConcat(__LINE__, U)
#elif !defined(TracyLine)
#define TracyLine __LINE__
#endif

/* MSVC's older preprocessor passes __VA_ARGS__ on as one argument, unless it reads the call again.
 */
#define LAPSE_TRACY_AGAIN(call) call

#ifndef TracyConcatIndirect
#define TracyConcatIndirect(x, y) x##y
#endif
#ifndef TracyConcat
#define TracyConcat(x, y) TracyConcatIndirect(x, y)
#endif

#ifdef __GNUC__
#define tracy_force_inline __attribute__((always_inline, no_instrument_function)) inline
#define tracy_no_inline __attribute__((noinline))
#else
#define tracy_force_inline __forceinline
#define tracy_no_inline __declspec(noinline)
#endif

#endif
