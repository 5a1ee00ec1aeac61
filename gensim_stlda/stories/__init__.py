"""Stories and events: what a document continues, whether it is new, and what happened."""

from .alerts import Alert
from .events import Event, events_frame
from .trace import StoryStep, StoryTrace
from .tracker import Story, StoryTracker

__all__ = ["Alert", "Event", "Story", "StoryStep", "StoryTrace", "StoryTracker", "events_frame"]
