"""The base class of each page's immutable settings, which the URL holds and widgets edit."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, fields
from types import SimpleNamespace
from typing import Any, ClassVar, NoReturn, Self, dataclass_transform

import streamlit as st

from ..core.errors import InputError
from . import history
from .controlled_widgets import control_widget, render_controlled_selectbox
from .navigation import build_page
from .notices import add_notice, clear_notices
from .params import ParamCodec, ParsedSettings

UNSET: Any = object()  # marks a field that is to take its default


@dataclass(frozen=True)
class ParamDeclaration:
    """The arguments of `declare_param` for one field."""

    codec: ParamCodec[Any]
    get_default: Callable[[ParsedSettings], Any]
    resets_with: Collection[str]
    is_minor: bool
    is_always_in_url: bool
    is_shared: bool


def declare_param[T](
    codec: ParamCodec[T],
    default: T | Callable[[ParsedSettings], T],
    *,
    resets_with: Collection[str] = (),
    is_minor: bool = False,
    is_always_in_url: bool = False,
    is_shared: bool = False,
) -> T:
    """Return a dataclass field for a subclass of `Settings`.

    Parameters
    ----------
    codec, default
        Either may depend on the fields declared before this one.
    resets_with
        The earlier fields whose change resets this one to its default.
    is_minor
        Whether a change, such as of a step or a tab, adds no entry to the browser's history.
    is_always_in_url
        Whether the URL has the field even at its default. Each page needs one such field.
    is_shared
        Whether a value that the user selects applies to every page that has the field.
    """
    get_default = default if callable(default) else lambda _: default
    declaration = ParamDeclaration(
        codec, get_default, resets_with, is_minor, is_always_in_url, is_shared
    )
    return field(default=UNSET, metadata={"param": declaration})


@dataclass_transform(frozen_default=True)
class Settings:
    """A page's settings. Subclasses are frozen dataclasses with fields from `declare_param`.

    Each field's name is a URL parameter. The class argument `page` is a key of `PAGE_TITLES`.
    """

    page: ClassVar[str]
    params: ClassVar[dict[str, ParamDeclaration]]

    def __init_subclass__(cls, page: str) -> None:
        settings_fields = fields(dataclass(frozen=True)(cls))  # type: ignore[arg-type]
        cls.page = page
        cls.params = {each.name: each.metadata["param"] for each in settings_fields}

    def __post_init__(self) -> None:
        for name, declaration in self.params.items():
            if getattr(self, name) is UNSET:
                object.__setattr__(self, name, declaration.get_default(self))

    @classmethod
    def parse_query(cls, query: Mapping[str, str]) -> tuple[Self, list[str]]:
        """Return the settings in `query`, and the error message for each invalid parameter.

        A missing or invalid parameter takes its default.
        """
        parsed = SimpleNamespace()
        error_messages = []
        for name, declaration in cls.params.items():
            value = UNSET
            try:
                if name in query:
                    value = declaration.codec.parse(name, query[name], parsed)
            except InputError as error:
                error_messages.append(str(error))
            setattr(parsed, name, declaration.get_default(parsed) if value is UNSET else value)
        return cls(**vars(parsed)), error_messages

    def to_query(self) -> dict[str, str]:
        """Return the URL parameters: those not at their default, and those always in the URL."""
        return {
            name: declaration.codec.serialize(getattr(self, name), self)
            for name, declaration in self.params.items()
            if declaration.is_always_in_url or getattr(self, name) != declaration.get_default(self)
        }

    def with_changes(self, **changes: Any) -> Self:
        """Return a copy with `changes`, in which the fields that they invalidate are reset.

        A change that does not survive serializing and parsing raises `InputError`.
        """
        assert changes.keys() <= self.params.keys(), changes
        updated = SimpleNamespace()
        changed_names = set[str]()
        for name, declaration in self.params.items():
            old_value = getattr(self, name)
            value = changes.get(name, old_value)
            if name not in changes and changed_names.intersection(declaration.resets_with):
                value = declaration.get_default(updated)
            elif changed_names or value != old_value:
                codec = declaration.codec
                try:
                    codec.parse(name, codec.serialize(value, updated), updated)
                except InputError:
                    if name in changes:
                        raise
                    value = declaration.get_default(updated)
            setattr(updated, name, value)
            if value != old_value:
                changed_names.add(name)
        return type(self)(**vars(updated))

    @classmethod
    def load_for_page(cls) -> Self:
        """Return the settings for this run of the page. Call it before the other class methods.

        They are parsed from the query after a URL is opened, Back or Forward. Otherwise they are
        the session's last ones for this page, with the shared fields of other pages.
        """
        query = history.get_incoming_query()
        if query is not None:
            settings, error_messages = cls.parse_query(query)
            _clear_transient_state()
            if error_messages:
                unique_messages = dict.fromkeys(error_messages)
                add_notice(f"Part of this link was ignored. {' '.join(unique_messages)}")
            settings._store_in_session(selected_names=query)
            history.set_session_query(query)
        elif history.is_query_unset():
            shared_names = {name for name, param in cls.params.items() if param.is_shared}
            shared = {
                name: value for name, value in get_shared_settings().items() if name in shared_names
            }
            previous = _get_settings_by_page().get(cls.page)
            settings = previous.with_changes(**shared) if previous else cls(**shared)
            settings._store_in_session()
            history.set_session_query(settings.to_query())
        history.update_address_bar()
        return cls.get_current()

    @classmethod
    def get_current(cls) -> Self:
        """Return the session's latest settings for this page."""
        return _get_settings_by_page()[cls.page]

    @classmethod
    def apply_changes(cls, **changes: Any) -> None:
        """Update the current settings and the URL. An invalid change only adds a notice."""
        old = cls.get_current()
        try:
            new = old.with_changes(**changes)
        except InputError as error:
            add_notice(str(error))
            return
        changed_names = [name for name in cls.params if getattr(new, name) != getattr(old, name)]
        if not changed_names:
            return
        is_major = not all(cls.params[name].is_minor for name in changed_names)
        new._store_in_session(selected_names=changed_names)
        history.set_session_query(new.to_query())
        history.update_address_bar(add_entry=is_major)
        if is_major:
            _clear_transient_state()

    def open_page(self) -> NoReturn:
        """Switch from another page to that of these settings. It may be a button's `on_click`."""
        self._store_in_session(selected_names=self.params)
        st.switch_page(build_page(self.page))

    @classmethod
    def get_control_arguments(cls, name: str) -> dict[str, Any]:
        """Return `key` and `on_change` for a widget that edits the field `name`.

        The caller passes the field's value as the widget's default.
        """

        def handle_change(value: Any) -> None:
            cls.apply_changes(**{name: tuple(value) if isinstance(value, list) else value})

        value = getattr(cls.get_current(), name)
        return control_widget(
            f"{cls.page}_{name}", list(value) if type(value) is tuple else value, handle_change
        )

    @classmethod
    def get_input_arguments(cls, name: str) -> dict[str, Any]:
        """Return the arguments of a slider, number input or toggle, except its label and help."""
        return {
            "value": getattr(cls.get_current(), name),
            **cls.params[name].codec.widget_limits,
        } | cls.get_control_arguments(name)

    @classmethod
    def render_selectbox(cls, name: str, label: str, titles: Mapping[Any, str], help: str) -> None:
        """Draw a selectbox for the field `name`. `titles` maps each value to its text."""
        value = getattr(cls.get_current(), name)
        render_controlled_selectbox(
            label, titles, value, lambda new: cls.apply_changes(**{name: new}), help=help
        )

    @classmethod
    def render_multiselect(
        cls, name: str, label: str, titles: Mapping[Any, str], help: str
    ) -> None:
        selected_keys = getattr(cls.get_current(), name)
        st.multiselect(
            label,
            list(titles),
            selected_keys,
            titles.__getitem__,
            help=help,
            **cls.get_control_arguments(name),
        )

    @classmethod
    def render_segmented_control(cls, name: str, label: str, titles: Mapping[Any, str]) -> None:
        st.segmented_control(
            label,
            list(titles),
            default=getattr(cls.get_current(), name),
            format_func=titles.__getitem__,
            required=True,
            label_visibility="collapsed",
            **cls.get_control_arguments(name),
        )

    @classmethod
    def render_tabs(cls, name: str, titles: Mapping[Any, str]) -> Any:
        """Draw a tab for each value of the field `name`, and return the open tab's container."""
        keys_by_title = {title: key for key, title in titles.items()}
        open_title = titles[getattr(cls.get_current(), name)]
        widget_arguments = control_widget(
            f"{cls.page}_{name}",
            open_title,
            lambda title: cls.apply_changes(**{name: keys_by_title[title]}),
        )
        tab_titles = list(keys_by_title)
        tabs = st.tabs(tab_titles, default=open_title, **widget_arguments)
        return tabs[tab_titles.index(open_title)]

    def _store_in_session(self, selected_names: Collection[str] = ()) -> None:
        """Make these the page's current settings.

        A field with `is_shared` is shared from the first time that it is in `selected_names`.
        """
        _get_settings_by_page()[self.page] = self
        for name, declaration in self.params.items():
            if declaration.is_shared and (name in selected_names or name in get_shared_settings()):
                get_shared_settings()[name] = getattr(self, name)


def _clear_transient_state() -> None:
    """Remove the notices and stop playback."""
    clear_notices()
    st.session_state["playing"] = False


def _get_settings_by_page() -> dict[str, Any]:
    return st.session_state.setdefault("settings", {})


def get_shared_settings() -> dict[str, Any]:
    """Return the session's mutable mapping from each shared field's name to its value."""
    return st.session_state.setdefault("shared_settings", {})
