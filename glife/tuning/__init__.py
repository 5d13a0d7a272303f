"""From what the user asked for (`Settings`), over what runs (`Plan`), to an engine that runs it (`Pilot`)."""

from glife.tuning.pilot import Pilot
from glife.tuning.plan import Plan
from glife.tuning.settings import Settings  # pickled games look for it here

__all__ = ["Pilot", "Plan", "Settings"]
