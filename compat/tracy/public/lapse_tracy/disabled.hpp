// The macros of Tracy.hpp without TRACY_ENABLE. Their arguments vanish, and so may name things
// that exist only with it.
#ifndef LAPSE_TRACY_DISABLED_HPP
#define LAPSE_TRACY_DISABLED_HPP

#define ZoneIsActiveV(...) false
#define ZoneIsActive false
#define TracySectionEnter(...) 0u
#define TracySectionEnterCategory(...) 0u
#define LockableBase(type) type
#define SharedLockableBase(type) type
#define TracyLockableN(type, var, label) type var
#define TracySharedLockableN(type, var, label) type var
#define TracyLockable(type, var) type var
#define TracySharedLockable(type, var) type var
#define LockMark(lock) (void)sizeof(lock)
#define TracyIsConnected false
#define TracyIsStarted false
#define TracySuspend ::tracy::detail::Nothing()
#define TracyResume ::tracy::detail::Nothing()

#define ZoneNamedNC(...)
#define ZoneNamedN(...)
#define ZoneNamedC(...)
#define ZoneNamed(...)
#define ZoneNamedNCS(...)
#define ZoneNamedNS(...)
#define ZoneNamedCS(...)
#define ZoneNamedS(...)
#define ZoneScopedNC(...)
#define ZoneScopedN(...)
#define ZoneScopedC(...)
#define ZoneScoped
#define ZoneScopedNCS(...)
#define ZoneScopedNS(...)
#define ZoneScopedCS(...)
#define ZoneScopedS(...)
#define ZoneTransient(...)
#define ZoneTransientN(...)
#define ZoneTransientNC(...)
#define ZoneTransientS(...)
#define ZoneTransientNS(...)
#define ZoneTextV(...)
#define ZoneTextVF(...)
#define ZoneNameV(...)
#define ZoneNameVF(...)
#define ZoneColorV(...)
#define ZoneValueV(...)
#define ZoneText(...)
#define ZoneTextF(...)
#define ZoneName(...)
#define ZoneNameF(...)
#define ZoneColor(...)
#define ZoneValue(...)
#define TracySectionLeave(...)
#define TracySectionSetup(...)
#define FrameMark
#define FrameMarkNamed(...)
#define FrameMarkStart(...)
#define FrameMarkEnd(...)
#define FrameImage(...)
#define TracyPlot(...)
#define TracyPlotConfig(...)
#define TracyMessageS(...)
#define TracyMessageLS(...)
#define TracyMessageCS(...)
#define TracyMessageLCS(...)
#define TracyMessage(...)
#define TracyMessageL(...)
#define TracyMessageC(...)
#define TracyMessageLC(...)
#define TracyLogString(...)
#define TracyAppInfo(...)
#define LockableName(...)
#define TracyAlloc(...)
#define TracyAllocN(...)
#define TracyAllocS(...)
#define TracyAllocNS(...)
#define TracyFree(...)
#define TracyFreeN(...)
#define TracyFreeS(...)
#define TracyFreeNS(...)
#define TracyMemoryDiscard(...)
#define TracyMemoryDiscardS(...)
#define TracySecureAlloc(...)
#define TracySecureAllocN(...)
#define TracySecureAllocS(...)
#define TracySecureAllocNS(...)
#define TracySecureFree(...)
#define TracySecureFreeN(...)
#define TracySecureFreeS(...)
#define TracySecureFreeNS(...)
#define TracySecureMemoryDiscard(...)
#define TracySecureMemoryDiscardS(...)
#define TracyFiberEnter(...)
#define TracyFiberEnterHint(...)
#define TracyFiberLeave
#define TracyParameterRegister(...)
#define TracySourceCallbackRegister(...)
#define TracyParameterSetup(...)
#define TracySetProgramName(...)
#define TracyNoop
#define ZoneNamedIfSlowerN(...)
#define ZoneNamedIfSlower(...)
#define ZoneScopedIfSlowerN(...)
#define ZoneScopedIfSlower(...)
#define ZoneNamedDiscardableN(...)
#define ZoneNamedDiscardable(...)
#define ZoneScopedDiscardableN(...)
#define ZoneScopedDiscardable
#define ZoneDiscardV(...)
#define ZoneDiscard

#endif
