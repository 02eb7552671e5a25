/* Calls of COM objects that read alike in C and C++. Not part of the contract. */
#ifndef LAPSE_DETAIL_COM_H
#define LAPSE_DETAIL_COM_H

#if defined(__cplusplus) && !defined(CINTERFACE)
#define LAPSE_DETAIL_CALL(object, method, ...) (object)->method(__VA_ARGS__)
#define LAPSE_DETAIL_ASK(object, method) (object)->method()
#else
#define LAPSE_DETAIL_CALL(object, method, ...) (object)->lpVtbl->method(object, __VA_ARGS__)
#define LAPSE_DETAIL_ASK(object, method) (object)->lpVtbl->method(object)
#endif

#ifdef __cplusplus
#define LAPSE_DETAIL_IID(Interface) __uuidof(Interface)
#else
#define LAPSE_DETAIL_IID(Interface) &IID_##Interface
#endif

#define LAPSE_DETAIL_LET_GO(object) ((object) ? (void)LAPSE_DETAIL_ASK(object, Release) : (void)0)

#endif
