/* The macros of TracyC.h without TRACY_ENABLE. Their arguments vanish, and so may name things that
 * exist only with it. */
#ifndef LAPSE_TRACY_C_DISABLED_H
#define LAPSE_TRACY_C_DISABLED_H

typedef const void *TracyCZoneCtx;
typedef const void *TracyCLockCtx;
typedef const void *TracyCSharedLockCtx;
#define TracyCLockCtx(...)
#define TracyCSharedLockCtx(...)

/* A result from a call, unlike a constant, may be ignored without a warning. */
static inline int lapse_tracy_not_sampling(void) {
    return 0;
}

#define TracyCIsConnected 0
#define TracyCIsStarted 0
#define TracyCBeginSamplingProfiling() lapse_tracy_not_sampling()

#define TracyCZoneNC(...)
#define TracyCZoneN(...)
#define TracyCZoneC(...)
#define TracyCZone(...)
#define TracyCZoneNCS(...)
#define TracyCZoneNS(...)
#define TracyCZoneCS(...)
#define TracyCZoneS(...)
#define TracyCZoneEnd(...)
#define TracyCZoneText(...)
#define TracyCZoneTextF(...)
#define TracyCZoneName(...)
#define TracyCZoneNameF(...)
#define TracyCZoneColor(...)
#define TracyCZoneValue(...)
#define TracyCFrameMark
#define TracyCFrameMarkNamed(...)
#define TracyCFrameMarkStart(...)
#define TracyCFrameMarkEnd(...)
#define TracyCFrameImage(...)
#define TracyCPlot(...)
#define TracyCPlotF(...)
#define TracyCPlotI(...)
#define TracyCPlotConfig(...)
#define TracyCMessageS(...)
#define TracyCMessageLS(...)
#define TracyCMessageCS(...)
#define TracyCMessageLCS(...)
#define TracyCMessage(...)
#define TracyCMessageL(...)
#define TracyCMessageC(...)
#define TracyCMessageLC(...)
#define TracyCAppInfo(...)
#define TracyCLockAnnounce(...)
#define TracyCLockTerminate(...)
#define TracyCLockBeforeLock(...)
#define TracyCLockAfterLock(...)
#define TracyCLockAfterUnlock(...)
#define TracyCLockAfterTryLock(...)
#define TracyCLockMark(...)
#define TracyCLockCustomName(...)
#define TracyCSharedLockAnnounce(...)
#define TracyCSharedLockTerminate(...)
#define TracyCSharedLockBeforeLock(...)
#define TracyCSharedLockAfterLock(...)
#define TracyCSharedLockAfterUnlock(...)
#define TracyCSharedLockAfterTryLock(...)
#define TracyCSharedLockBeforeSharedLock(...)
#define TracyCSharedLockAfterSharedLock(...)
#define TracyCSharedLockAfterSharedUnlock(...)
#define TracyCSharedLockAfterTrySharedLock(...)
#define TracyCSharedLockMark(...)
#define TracyCSharedLockCustomName(...)
#define TracyCSetThreadName(...)
#define TracyCFiberEnter(...)
#define TracyCFiberLeave
#define TracyCEndSamplingProfiling(...)
#define TracyCSuspend
#define TracyCResume
#define TracyCZoneIfSlowerN(...)
#define TracyCZoneIfSlower(...)
#define TracyCZoneDiscardableN(...)
#define TracyCZoneDiscardable(...)
#define TracyCZoneDiscard(...)
#define TracyCAllocNS(...)
#define TracyCAllocN(...)
#define TracyCAllocS(...)
#define TracyCAlloc(...)
#define TracyCFreeNS(...)
#define TracyCFreeN(...)
#define TracyCFreeS(...)
#define TracyCFree(...)
#define TracyCMemoryDiscardS(...)
#define TracyCMemoryDiscard(...)
#define TracyCSecureAlloc(...)
#define TracyCSecureAllocS(...)
#define TracyCSecureAllocN(...)
#define TracyCSecureAllocNS(...)
#define TracyCSecureFree(...)
#define TracyCSecureFreeS(...)
#define TracyCSecureFreeN(...)
#define TracyCSecureFreeNS(...)
#define TracyCSecureMemoryDiscard(...)
#define TracyCSecureMemoryDiscardS(...)

#endif
