"""Long work that shows its progress, and that Esc stops with the scene as it was."""

from collections.abc import Generator
from concurrent.futures import wait
from contextlib import closing
from time import monotonic
from typing import cast

import bpy
from bpy import types

from ...core.steps import Steps, finished
from ...core.threads import BackgroundWork, Work
from ...errors import AcronError
from ..grow.drafts import finish_drafts
from ..preview.gpu import update_gpu_preview
from .operator import AcronOperator
from .types import Context

TICK = 0.2
"""Seconds between looks at the keyboard."""


class BackgroundOperator(AcronOperator):
    """Reads the scene, works in a thread, and then writes everything at once.

    From a script, or the redo panel, it does the same steps in a row.
    """

    keeps_finished_work = False
    """For work on many things, each of which is whole after its step. Undo takes them back."""

    def steps(self, context: Context) -> Steps[None]:
        """It changes nothing that the artist has until after the last."""
        raise NotImplementedError

    def run(self, context: Context) -> None:
        finished(self._without_drafts(context))

    def invoke(self, context: Context, _event: types.Event) -> set[str]:
        return self.execute(context)

    def execute(self, context: Context) -> set[str]:
        """A dialog and the file browser end here too."""
        is_shown = self.is_clicked and not bpy.app.background
        return self.start(context) if is_shown else super().execute(context)

    @property
    def is_clicked(self) -> bool:
        options = self.options
        return options.is_invoke and not (options.is_repeat or options.is_repeat_last)

    @property
    def is_working(self) -> bool:
        return hasattr(self, "_timer")

    def start(self, context: Context) -> set[str]:
        """Quick work is over before this returns."""
        self._steps = self._stages(context)
        try:
            if not (status := self._advance()):
                return {"FINISHED"}
        except AcronError as error:
            return self.refuse(context, error)
        self._show(context, status)
        self._timer = context.window_manager.event_timer_add(TICK / 4, window=context.window)
        # It may have waited for a click already.
        if (operator := cast(types.Operator, self)) not in context.window.modal_operators[:]:
            context.window_manager.modal_handler_add(operator)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: types.Event) -> set[str]:
        """It takes the events, so that the scene stays as it was read."""
        if event.type not in ("ESC", "TIMER"):
            # A slider that was being dragged must hear that it has been let go.
            is_let_go = (event.type, event.value) == ("LEFTMOUSE", "RELEASE")
            return {"PASS_THROUGH" if is_let_go else "RUNNING_MODAL"}
        status = None
        try:
            if event.type == "ESC":
                return {"FINISHED" if self.keeps_finished_work else "CANCELLED"}
            self._show(context, status := self._advance())
            return {"RUNNING_MODAL" if status else "FINISHED"}
        except AcronError as error:
            return self.refuse(context, error)
        finally:
            if not status:
                self.cancel(context)

    def cancel(self, context: Context) -> None:
        if self.is_working:  # A dialog that is dismissed comes here too.
            self._steps.close()
            context.window_manager.event_timer_remove(self._timer)
            context.workspace.status_text_set(None)
            for area in context.screen.areas:  # No click ends it, so the sidebar would not notice.
                area.tag_redraw()

    def refuse(self, _context: Context, error: AcronError) -> set[str]:
        self.report({"ERROR"}, str(error))
        return {"CANCELLED"}

    def _without_drafts(self, context: Context) -> Steps[None]:
        """A slider may only just have been let go, and no draft may reach a level or a file."""
        finish_drafts()
        return self.steps(context)

    def _advance(self) -> str | None:
        """For one tick. Returns how far it has come, or None when it is done."""
        deadline = monotonic() + TICK
        return next((text for text in self._steps if monotonic() > deadline), None)

    def _show(self, context: Context, status: str | None) -> None:
        context.workspace.status_text_set(f"{self.bl_label}: {status}. Esc stops it.")

    def _stages(self, context: Context) -> Generator[str]:
        """Yields how far it has come. Closing it stops the work, and writes nothing."""
        doing = ""
        with closing(self._without_drafts(context)) as steps:
            for step in steps:
                if callable(step):
                    yield from _in_thread(step, doing and f"{doing}, ")
                else:
                    doing = step if isinstance(step, str) else ""
                    yield doing or f"reading the scene, {step:.0%}"
        update_gpu_preview()


def _in_thread(work: Work, doing: str) -> Generator[str]:
    running = BackgroundWork(work)
    try:
        yield f"{doing}0%"
        while wait([running.future], TICK / 4).not_done:
            yield f"{doing}{running.done:.0%}"
    finally:
        running.stop()
    running.future.result()
