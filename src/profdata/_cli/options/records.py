"""How a command declares its options: as the attributes of a class.

    class OrderArguments(OutputArguments):
        num_test_traces = value("Hold back the last N traces", "N", natural, 0)

The attribute names the option (`--num-test-traces`). To the type checker, and in an instance, it
is the option's value. As with `dataclasses.field`, the call itself only describes the option.
"""

from __future__ import annotations

from profdata._base.hints import TYPE_CHECKING, Callable, TypeVar

if TYPE_CHECKING:
    from typing import ClassVar, TypedDict, Unpack

    class Traits(TypedDict, total=False):
        """The fields of `Option` that any kind of option may set."""

        aliases: str
        family: str | None
        needs: str
        refusal: str
        takes_operands: bool


_Value = TypeVar("_Value")


class Option:
    """A flag, unless it has a `value` to read or is one of several that set a switch."""

    def __init__(
        self,
        help: str,
        value: str | None = None,
        read: Callable[[str], object] = str,
        default: object = None,
        *,
        repeats: bool = False,
        is_switch: bool = False,
        aliases: str = "",
        family: str | None = None,
        needs: str = "",
        refusal: str | None = None,
        takes_operands: bool = False,
        name: str = "",
    ) -> None:
        self.help = help
        self.value = value
        """What stands for the value in the help, such as FILE."""
        self.read = read
        """Raises ValueError for a bad value."""
        self.default = default
        self.repeats = repeats
        self.is_switch = is_switch
        self.aliases = aliases
        """Other names, separated by spaces."""
        self.family = family
        """The only families of profile on which it has an effect, separated by spaces."""
        self.needs = needs
        """Options, separated by spaces, without any of which it has no effect."""
        self.refusal = refusal
        """Why it is an error to give it."""
        self.takes_operands = takes_operands
        """It repeats, and the bare words after it are further values."""
        self.name = name
        self.attribute = ""
        """The record that declares the option sets this, and the name if there is none."""

    @property
    def names(self) -> list[str]:
        """The option's name and its aliases, without dashes."""
        return [self.name, *self.aliases.split()]


def flag(help: str, *, default: bool = False, **traits: Unpack[Traits]) -> bool:
    """An option without a value."""
    return _described(Option(help, default=default, **traits))


def value(
    help: str, shown: str, read: Callable[[str], _Value], default: _Value, **traits: Unpack[Traits]
) -> _Value:
    """An option with a value that has a default."""
    return _described(Option(help, shown, read, default, **traits))


def optional(
    help: str, shown: str, read: Callable[[str], _Value], **traits: Unpack[Traits]
) -> _Value | None:
    """An option with a value that is None unless it is given."""
    return _described(Option(help, shown, read, **traits))


def repeated(
    help: str, shown: str, read: Callable[[str], _Value], **traits: Unpack[Traits]
) -> list[_Value]:
    """An option that may be given many times."""
    return _described(Option(help, shown, read, repeats=True, **traits))


def switch(**helps: str) -> str | None:
    """Several flags that exclude each other. The value is the name of the last one given."""
    return _described(*(Option(text, is_switch=True, name=name) for name, text in helps.items()))


class _Described(list[Option]):
    """What one attribute of a record's class holds."""


def _described(*options: Option, kind: type[_Value] | None = None) -> _Value:
    return _Described(options)  # type: ignore[return-value]


class Arguments:
    """The parsed command line. A subclass has the options of its bases first, then its own.

    The keyword `family=` of a subclass applies to all the options that it declares itself.
    """

    options: ClassVar[tuple[Option, ...]] = ()

    def __init_subclass__(cls, family: str | None = None) -> None:
        inherited = [option for base in cls.__bases__ for option in getattr(base, "options", ())]
        options = {option.name: option for option in inherited}
        for attribute, described in vars(cls).items():
            for option in described if isinstance(described, _Described) else ():
                option.attribute = attribute
                option.name = option.name or attribute.rstrip("_").replace("_", "-")
                option.family = option.family or family
                options[option.name] = option
        cls.options = tuple(options.values())

    def __init__(self) -> None:
        self.files: list[str] = []
        """The words that are not options."""
        self.given: list[Option] = []
        """The options that were given, in order."""
        for option in self.options:
            setattr(self, option.attribute, [] if option.repeats else option.default)

    def has_any_of(self, group: type[Arguments]) -> bool:
        """Whether an option of that record was given."""
        names = {option.name for option in group.options}
        return any(option.name in names for option in self.given)


class CommandArguments(Arguments):
    """What every command takes."""

    help = flag("Print this help", aliases="h help-hidden help-list")
    version = flag("Print the version")
