"""What `-v` says of a run: what ran, what `auto` made of it, and how fast it was."""

from collections.abc import Iterator

from glife.errors import counted
from glife.tuning import Pilot
from glife.views.text import amount, figures, speed_of


def account(pilot: Pilot, seconds: float) -> Iterator[str]:
    plan, history = pilot.first_plan, pilot.history
    yield str(plan)
    why = plan.why_alone
    if len(history) > 1:
        parts = (
            f"{name} on {counted(team, 'worker')} ran {count}" for (name, team), count in history.items()
        )
        yield f"auto changed that on the way: of the generations, {', '.join(parts)}"
        [((_, usual_team), _)] = history.most_common(1)
        if usual_team == 1 < plan.workers:
            why = "more were no faster: other programs keep the cores busy, or little is left to compute"
    if why:
        yield f"one worker, because {why}; -j N asks for more, and glife trace shows them at work"
    covered, computed = pilot.cells_covered, pilot.cells_computed
    yield speed_of(pilot.engine.generation, pilot.shape, pilot.rule, pilot.edges, seconds, covered)
    if computed < covered:
        share = figures(100 * computed / covered) if computed >= covered / 10_000 else "under 0.01"
        yield (
            f"that is the effective rate: {share}% of the cells were computed, "
            f"at {amount(computed / seconds)} cells per second, and the rest had settled"
        )
    elif covered and (plan.kernel.skips or (plan.kernel.compiled and pilot.settings.kernel == "auto")):
        yield "100% of the cells were computed"
