"""The search's decisions, on a made-up machine."""

from random import Random

import pytest

from fwgen.lab.tune.contests import HEATS, MismatchError, UnfitError, search
from fwgen.lab.tune.knobs import Candidate, Knob, knobs_of
from fwgen.params.layers import assignment_layer
from fwgen.params.load import Request, load_scheme
from fwgen.plan import make_plan


class Machine:
    """A race takes a second. `times` has each choice's, or a list, whose last one repeats."""

    def __init__(self, times, noise=0.0, guard=None):
        self.times, self.guard, self.noise = {None: 1, **times}, guard or {}, noise
        self.now, self.random = 0, Random(1)

    def ratios(self, knob, function, old, new):
        self.now += 1
        if function in knob.guards:
            return [self.guard.get(new[knob.topic], 1) / self.guard.get(old.get(knob.topic), 1)]
        time = self.times[new[knob.topic]]
        if isinstance(time, list):
            time = time.pop(0) if time[1:] else time[0]
        if isinstance(time, type):
            raise time
        ratio = time / self.base(old.get(knob.topic))
        return [ratio * self.random.lognormvariate(0, self.noise) for _ in range(101)]

    def base(self, choice):
        return 1 if isinstance(self.times[choice], list) else self.times[choice]

    def search(self, *knobs, seconds=1000):
        knobs = knobs or [knob("x", [choice for choice in self.times if choice])]
        return search(knobs, self, seconds, lambda trial: None, lambda: self.now)


def knob(topic, choices, efforts=None):
    candidates = (Candidate({topic: each}, (efforts or {}).get(each, 1)) for each in choices)
    return Knob(topic, "f", tuple(candidates), guards=("g",))


def verdicts(outcome):
    return [trial.verdict for trial in outcome.trials]


def test_the_fastest_wins_and_later_ones_must_beat_it():
    (outcome,) = Machine({"a": 1.2, "b": 0.9, "c": 0.95, "d": 0.8, "e": 0.795}, 0.01).search()
    assert verdicts(outcome) == ["lost", "won", "lost", "won", "noise"]
    assert (outcome.settings, outcome.speedup) == ({"x": "d"}, pytest.approx(1.25, abs=0.01))


@pytest.mark.parametrize("noise", [0, 0.05, 0.5])
def test_noise_does_not_unseat_the_incumbent(noise):
    (outcome,) = Machine(dict.fromkeys(range(1, 301), 0.995), noise).search()
    assert (outcome.settings, outcome.speedup, outcome.untried) == ({}, 1, 0)


PICKED = 1 + HEATS  # the races that make a candidate the leader


@pytest.mark.parametrize("lucky", [1, 2, HEATS - 1, PICKED, PICKED + HEATS - 2])
@pytest.mark.parametrize("truth", [0.99, 1.1])
def test_a_lucky_spell_makes_no_winner(lucky, truth):
    (outcome,) = Machine({"a": [0.5] * lucky + [truth]}).search()
    assert (outcome.settings, outcome.speedup, verdicts(outcome)) == ({}, 1, ["noise"])
    assert outcome.trials[0].ratio in (None, truth)


@pytest.mark.parametrize("length", [1, HEATS - 2])
@pytest.mark.parametrize("start", range(PICKED + HEATS))
def test_a_lucky_spell_does_not_swell_a_true_gain(start, length):
    (outcome,) = Machine({"a": [1 / 1.03] * start + [1 / 1.58] * length + [1 / 1.03]}).search()
    assert (outcome.settings, outcome.speedup) == ({"x": "a"}, 1.03)


def test_one_unlucky_heat_costs_no_win():
    (outcome,) = Machine({"a": [0.8] * PICKED + [1.3, 0.8]}).search()
    assert outcome.speedup == 1.25


def test_small_harms_to_a_guarded_function_do_not_add_up():
    (outcome,) = Machine({"a": 0.9, "b": 0.8}, guard={"a": 1.015, "b": 1.03}).search()
    assert (outcome.settings, verdicts(outcome)) == ({}, ["lost", "lost"])


def test_wrong_outputs_in_the_final_are_a_mismatch():
    (outcome,) = Machine({"a": [0.5] * PICKED + [MismatchError]}).search()
    assert (outcome.settings, verdicts(outcome)) == ({}, ["mismatch"])


def test_a_winner_must_not_slow_a_guarded_function():
    (outcome,) = Machine({"a": 0.5, "b": 0.8}, guard={"a": 1.1}).search()
    assert outcome.settings == {"x": "b"}


def test_knobs_share_the_budget_and_go_in_order():
    machine = Machine(dict.fromkeys("abcdefgh", 1.1))
    outcomes = machine.search(knob("x", "abcd"), knob("y", "efgh"), seconds=5.5)
    tried = [[trial.settings[each.topic] for trial in each.trials] for each in outcomes]
    assert tried == [["a", "b", "c"], ["e", "f"]]
    assert ([each.untried for each in outcomes], machine.now) == ([1, 2], 5)


def test_what_would_overrun_the_budget_is_passed_over():
    (outcome,) = Machine(dict.fromkeys("abc", 1.1)).search(knob("x", "abc", {"b": 50}), seconds=9)
    assert [trial.settings["x"] for trial in outcome.trials] == ["a", "c"]


def test_an_unfit_candidate_is_skipped_and_a_wrong_one_ends_the_search():
    (outcome,) = Machine({"a": UnfitError, "b": MismatchError, "c": 0.5}).search()
    assert verdicts(outcome) == ["refused", "mismatch"]


def candidates(*assignments, scheme=None, held=(), change_methods=False):
    request = Request(scheme, assignments=(*assignments, *held, "targets=avx2"))
    plan = make_plan(load_scheme(request, rename_changed_preset=True))
    knobs = knobs_of(plan, "avx2", assignment_layer(held, []), change_methods)
    return plan, {each.topic: [c.settings for c in each.candidates] for each in knobs}


def test_every_choice_of_the_plan_is_searched_but_not_the_incumbent():
    plan, found = candidates(scheme="bike-l1", change_methods=True)
    assert list(found) == ["multiplier", "decoder"]  # its samplers follow a standard
    assert {"unroll": "full"} in found["multiplier"]
    shapes = [tuple(each.values()) for each in found["multiplier"] if len(each) == 5]
    *sizes, methods = zip(*shapes, strict=True)
    assert all(len(set(values)) > 1 for values in sizes)
    assert {*methods, plan.ring_choices["avx2"].method} == {"karatsuba", "transform"}
    assert tuple(vars(plan.ring_choices["avx2"]).values()) not in shapes
    assert len(found["decoder"]) == 4


def test_keys_from_the_command_line_are_held():
    held = "ring.leaf=vertical", "unroll=auto", "decoder.grouping=2"
    _, found = candidates("r=2003", "w=14", "t=8", held=held)
    assert list(found) == ["multiplier"]
    assert {each["ring.avx2.leaf"] for each in found["multiplier"]} == {"vertical"}


def test_methods_change_only_when_allowed_and_stay_unbiased_and_fixed_in_time():
    def methods(*more, **options):
        _, found = candidates("L=256", "W=16", *more, **options)
        return {each["samplers.vector.method"] for each in found.get("sampler vector", ())}

    assert methods() == set()
    assert methods(change_methods=True) - {"bounded-rejection", "pool-halving"}
    assert not methods(change_methods=True) & {"sort", "fisher-yates"}
    secret = "samplers.vector.secret_seed=true", "samplers.vector.method=sort"
    assert methods(*secret, change_methods=True) == {"bounded-rejection", "pool-halving"}
