"""Gives a function a zone, and keeps it a function of its kind.

A coroutine's zone lasts until it returns. A generator has one for each item, so that the time of
whoever takes the items is not its own.
"""
import functools
import inspect
from collections.abc import AsyncGenerator, Callable, Generator
from typing import Any

from ._native import Wrapper, Zone

Function = Callable[..., Any]


class _Steps:
    """A generator as `yield from` uses one."""

    def __init__(self, generator: Generator[Any, Any, Any], zone: Zone) -> None:
        self.send = Wrapper(generator.send, zone)
        self.throw = Wrapper(generator.throw, zone)
        self.close = generator.close

    def __iter__(self) -> "_Steps":
        return self

    def __next__(self) -> Any:
        return self.send(None)


def _wrap(function: Function, zone: Zone) -> Function:
    async def coroutine(*arguments: Any, **named: Any) -> Any:
        with zone._copy():
            return await function(*arguments, **named)

    def generator(*arguments: Any, **named: Any) -> Generator[Any, Any, Any]:
        return (yield from _Steps(function(*arguments, **named), zone))

    async def async_generator(*arguments: Any, **named: Any) -> AsyncGenerator[Any, Any]:
        items = function(*arguments, **named)
        step = items.asend(None)
        while True:
            try:
                with zone._copy():
                    item = await step
            except StopAsyncIteration:
                return
            try:
                step = items.asend((yield item))
            except GeneratorExit:
                await items.aclose()
                raise
            except BaseException as error:
                step = items.athrow(error)

    if inspect.iscoroutinefunction(function):
        return coroutine
    if inspect.isgeneratorfunction(function):
        return generator
    if inspect.isasyncgenfunction(function):
        return async_generator
    return Wrapper(function, zone)


def decorate(zone: Zone, function: Any) -> Any:
    if isinstance(function, (classmethod, staticmethod)):
        return type(function)(decorate(zone, function.__func__))
    if isinstance(function, type) or not callable(function):
        raise TypeError(f"lapse.zone decorates functions, and {function!r} is none")
    name = getattr(function, "__qualname__", type(function).__qualname__)
    code = getattr(inspect.unwrap(function), "__code__", None)
    return functools.update_wrapper(_wrap(function, zone._at(code, name)), function)
