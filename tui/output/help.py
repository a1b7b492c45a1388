"""Typer's help pages, without a type after an option that takes no value."""

from typing import Any

from typer.core import TyperCommand, TyperGroup, TyperOption


def _tidied(parameters: list[Any]) -> list[Any]:
    for each in parameters:
        if isinstance(each, TyperOption) and each.metavar is None and (each.is_flag or each.multiple):
            each.metavar = "" if each.is_flag else "<value>..."
    return parameters


class Command(TyperCommand):
    def get_params(self, ctx: Any) -> list[Any]:
        return _tidied(super().get_params(ctx))


class Group(TyperGroup):
    def get_params(self, ctx: Any) -> list[Any]:
        return _tidied(super().get_params(ctx))
