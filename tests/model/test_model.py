"""Long random sequences of every operation, against plain counters.

The kinds and key rules come from the library, and what a kind can do is found by trying it. Rates
are so low that no seeded run meets a false positive. MODEL_STEPS sets the length of each run,
MODEL_SEED its seed, and MODEL_INTERFACES leaves some interfaces out.
"""

import ipaddress
import json
import os
import random
import uuid
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field

import interfaces
import pytest
from interfaces import Refused, library_names

from support import info, lines, run, write

STEPS = int(os.environ.get("MODEL_STEPS", "150"))
SEED = os.environ.get("MODEL_SEED", "1")
INTERFACES = os.environ.get("MODEL_INTERFACES", "Command Cpp C Python").split()
RATE = 1e-10
# A key is a number below this, spelled by the rule. Wide enough for a bitmap beyond the budget.
UNIVERSE = 300_000_000


def address(n):
    return ipaddress.IPv4Address(0x0A000000 + n)


# The first spelling is the canonical one.
SPELLINGS = {
    "text": lambda n: [f"ké{n}", f" ke\u0301{n}\u00a0"],
    "fold": lambda n: [f"strasse é{n}", f"Straße E\u0301{n} "],
    "bytes": lambda n: [f" K{n}\t"],
    "hex": lambda n: [f"{n:x}abc", f"{n:X}ABC:{n % 99}"],
    "int": lambda n: [f"{n - 999}", f" {n - 999:+#x}"],
    "ip": lambda n: [f"{address(n)}", f"::ffff:{address(n)}", f"{address(n)}:443"],
    "domain": lambda n: [f"n{n}.example", f"N{n}.Example.", f"https://n{n}.example/a"],
    "host": lambda n: [f"xn--bcher-kva.n{n}", f"Bücher.n{n}:443"],
    "email": lambda n: [f"é{n}@example.org", f"mailto:É{n}@Example.org"],
    "uuid": lambda n: [f"{uuid.UUID(int=n << 98)}", f"{n << 98:032X}"],
}


def accepts(call, *arguments, **options):
    try:
        call(*arguments, **options)
    except Refused:
        return False
    return True


class Traits:
    """What a kind does under a key rule."""

    def __init__(self, command, kind, rule):
        key, last = (SPELLINGS[rule](n)[:1] for n in (0, UNIVERSE))

        def build(keys, **options):
            with suppress(FileNotFoundError):
                os.remove("probe")
            return accepts(command.build, "probe", keys, kind=kind, key=rule, **options)

        self.kind = kind
        self.takes_capacity = build(key, capacity=9)
        self.takes_range = rule in ("int", "ip") and build(key, range=f"{key[0]}..{last[0]}")
        self.exists = build(key * 2, **({"capacity": 9} if self.takes_capacity else {}))
        if not self.exists:
            return
        self.exact = info("probe")["fpr_target"] == 0
        self.tallies = accepts(command.call, "list --times 2 probe")
        self.adds = accepts(command.add, "probe", key)
        self.in_place = accepts(command.dedup, "probe", key)
        self.removes = accepts(command.remove, "probe", key)
        self.counts = self.tallies or (self.removes and command.query("probe", key) == [True])


@dataclass
class Model:
    traits: Traits
    held: Counter
    excepted: set = field(default_factory=set)
    # Counted so often that their counters may have stuck.
    stuck: set = field(default_factory=set)

    def settle(self):
        most = 3 if self.traits.tallies else None if self.traits.counts else 1
        self.held = Counter({n: min(c, most or c) for n, c in self.held.items() if c > 0})
        self.stuck |= {n for n, c in self.held.items() if c >= 8}


class Run:
    def __init__(self, kind, rule):
        self.rng = random.Random(f"{SEED} {kind} {rule}")
        self.kind, self.rule = kind, rule
        self.all = [getattr(interfaces, name)(self.rng) for name in INTERFACES]
        self.command = self.all[0]
        self.kinds = {each: Traits(self.command, each, rule) for each in library_names("kinds")}
        self.files, self.done = {}, Counter()
        self.pool = [self.rng.randrange(UNIVERSE) for _ in range(3000)] + list(range(6000))

    def resources(self):
        return {"threads": self.rng.choice([1, 2, 3, 8])} | self.rng.choice(
            [{}, {"memory": 32 << 20}]
        )

    def interface(self, verb, but=None):
        return self.rng.choice(
            [each for each in self.all if hasattr(each, verb) and type(each) is not but]
        )

    def some(self, among=None):
        among = among or self.pool
        size = self.rng.choice([1, 1, 5, 40, 700, 2500])
        return self.rng.sample(among, min(size, len(among)))

    def spelled(self, numbers):
        if self.rule == "int" and self.rng.random() < 0.5:
            return [n - 999 for n in numbers]
        return [self.rng.choice(SPELLINGS[self.rule](n)) for n in numbers]

    def any_file(self):
        return self.rng.choice(list(self.files.items()))

    def install(self, model):
        """Puts the file `new` in place of one of the others."""
        name = self.rng.choice("abc")
        for each in self.all:
            each.close()
        self.command.call(f"install new {name}", **self.resources())
        self.files[name] = model

    def build(self):
        own = self.kinds[self.kind]
        # Exact sets of all kinds can be combined.
        others = [each for each in self.kinds.values() if each.exists and each.exact and own.exact]
        traits = self.rng.choice([own, own, *others]) if self.files else own
        options = {"kind": traits.kind} | ({} if traits.exact else {"fpr": RATE})
        if traits.takes_capacity and self.rng.random() < 0.8:
            options["capacity"] = self.rng.choice([20_000] * 5 + [6_000_000])
        if traits.takes_range and self.rng.random() < 0.5:
            options["range"] = "..".join(SPELLINGS[self.rule](n)[0] for n in (0, UNIVERSE))
        excepted = set(self.some()[:30]) if self.rng.random() < 0.3 else set()
        if excepted:
            write("except", self.spelled(excepted))
            options["except_file"] = "except"
        numbers = self.some() + self.some()[:9]
        builder = self.interface("build", but=interfaces.C if excepted else None)
        builder.build("new", self.spelled(numbers), key=self.rule, **options, **self.resources())
        self.install(Model(traits, Counter(n for n in numbers if n not in excepted), excepted))

    def add(self):
        name, model = self.any_file()
        numbers = self.some() + self.some()[: self.rng.choice([0, 3])]
        if self.rng.random() < 0.9:
            numbers = [n for n in numbers if n not in model.excepted]
        try:
            self.interface("add").add(name, self.spelled(numbers), **self.resources())
        except Refused as refusal:
            self.after_a_refused_add(name, numbers, refusal)
            return False
        assert not model.excepted & set(numbers)
        model.held.update(numbers)

    def after_a_refused_add(self, name, numbers, refusal, partly=False):
        model = self.files[name]
        assert (
            not model.traits.adds or "at capacity" in str(refusal) or model.excepted & set(numbers)
        ), refusal
        if partly or not model.traits.counts:
            hits = self.command.query(name, self.spelled(numbers))
            model.held.update(
                {n for n, hit in zip(numbers, hits, strict=True) if hit}
                - set(model.held)
                - model.stuck
            )

    def remove(self):
        name, model = self.any_file()
        numbers = self.some(sorted(model.held)) if model.held else []
        stranger = self.rng.choice(self.pool)
        if stranger not in model.stuck and stranger not in model.held and self.rng.random() < 0.2:
            numbers.append(stranger)
        allowed = model.traits.removes and all(n in model.held for n in numbers)
        if not numbers:
            return False
        remover = self.interface("remove")
        assert accepts(remover.remove, name, self.spelled(numbers), **self.resources()) == allowed
        if allowed:
            model.held.subtract(numbers)
        return allowed

    def dedup(self):
        name, model = self.any_file()
        numbers = [n for n in self.some() + self.some() if n not in model.excepted | model.stuck]
        keys = self.spelled(numbers)
        try:
            printed = self.interface("dedup").dedup(name, keys, **self.resources())
        except Refused as refusal:
            if model.traits.in_place:
                self.after_a_refused_add(name, numbers, refusal, partly=True)
            return False
        new = {}
        for n, key in zip(numbers, keys, strict=True):
            if n not in model.held:
                new.setdefault(n, key)
        assert printed == lines(new.values())
        model.held.update(new.keys())

    def merge(self):
        op = self.rng.choice(["union", "union", "intersect", "subtract", "xor"])
        names = self.rng.choices(list(self.files), k=self.rng.choice([2, 2, 3]))
        models = [self.files[name] for name in names]
        if not accepts(self.interface("merge").merge, "new", names, op, **self.resources()):
            exact = all(model.traits.exact for model in models)
            assert not exact, "exact sets combine by every operation"
            return False
        traits = self.kinds[info("new")["kind"]]
        counts = [m.held if traits.counts else Counter(set(m.held)) for m in models]
        held = counts[0].copy()
        for other in counts[1:]:
            if op == "subtract" and traits.counts:
                assert all(held[n] >= c or n in models[0].stuck for n, c in other.items())
            held = {
                "union": held + other,
                "intersect": held & other,
                "subtract": held - other,
                "xor": (held | other) - (held & other),
            }[op]
        excepted = set().union(*(m.excepted for m in (models[:1] if op == "subtract" else models)))
        stuck = set().union(*(m.stuck for m in models))
        if op in ("union", "xor"):
            excepted -= set().union(*(m.held for m in models))
        if excepted & stuck:
            return False
        self.install(Model(traits, held, excepted, stuck))

    def sync(self):
        self.interface("sync").sync()

    def close(self):
        self.interface("close").close()

    def look_up(self, name):
        model = self.files[name]
        numbers = [
            n
            for n in self.some() + self.some(sorted(model.held))[:700]
            if n in model.held or n not in model.stuck
        ]
        if self.rng.random() < 0.3:
            numbers = numbers[-1:]
        hits = self.interface("query").query(name, self.spelled(numbers), **self.resources())
        assert hits == [n in model.held for n in numbers]

    def examine(self):
        name, model = self.any_file()
        assert "ok" in self.command.call(f"verify {name}", **self.resources())
        found = info(name)
        assert not found["interrupted"]
        if found["keys_exact"]:
            assert found["keys"] == len(model.held)
        if not model.traits.exact:
            return
        for times in ("1", "2", "many") if model.traits.tallies else ("1-many",):
            wanted = [
                n
                for n, c in sorted(model.held.items())
                if times in ("1-many", ["1", "2", "many"][c - 1])
            ]
            assert self.command.call(f"list --times {times} {name}", **self.resources()) == lines(
                SPELLINGS[self.rule](n)[0] for n in wanted
            )
        other_name, other = self.any_file()
        sizes = json.loads(run(f"compare --json {name} {other_name}"))
        assert (sizes["a"], sizes["intersection"]) == (
            len(model.held),
            len(model.held.keys() & other.held.keys()),
        )

    def step(self, verb):
        self.done[verb] += getattr(self, verb)() is not False
        for name, model in self.files.items():
            model.settle()
            self.look_up(name)


@pytest.mark.parametrize("rule", library_names("rules"))
@pytest.mark.parametrize("kind", library_names("kinds"))
def test_every_answer_is_the_models(kind, rule):
    model = Run(kind, rule)
    traits = model.kinds[kind]
    try:
        if not traits.exists:
            assert rule not in ("int", "ip"), "every kind holds numbers"
            return
        verbs = (
            ["build"] + ["add", "remove", "merge"] * 3 + ["dedup", "sync", "close", "examine"] * 2
        )
        for verb in ["build", "build", *model.rng.choices(verbs, k=STEPS)]:
            model.step(verb)
        assert model.done["add"] or not traits.adds or STEPS < 150
    finally:
        for each in model.all:
            each.close()
        model.all[1].end()
