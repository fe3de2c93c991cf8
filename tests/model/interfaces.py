"""The four interfaces behind the same calls. Each lacks the methods that it has no call for.

Keys are all strings or all integers. `options` are those of Python's `build`, and `resources` its
`threads` and `memory`. Readers and writers stay open until `close`.
"""

import ctypes
import itertools
import json
import os
import subprocess
from contextlib import contextmanager

from support import BUILD, COMMAND, lines, write

TARGETS = ["baseline", "sse4", "avx2", "avx512"]


class Refused(Exception):
    """The product said no."""


def runs(target):
    probe = [COMMAND, "top"]
    return subprocess.run(probe, input=b"1", env=on(target), capture_output=True).returncode == 0


def on(target):
    return os.environ | {"BITSIEVE_SIMD": target}


class Command:
    def __init__(self, rng):
        self.rng, self.targets = rng, list(filter(runs, TARGETS))

    def call(self, words, keys=(), **options):
        options = {name.removesuffix("_file"): value for name, value in options.items()}
        words = [*words.split(), *(f"--{name}={value}" for name, value in options.items())]
        write("keys", keys)
        piped = self.rng.random() < 0.5
        with open("keys", "rb") as file:
            done = subprocess.run(
                [COMMAND, *words],
                **({"input": file.read()} if piped else {"stdin": file}),
                env=on(self.rng.choice(self.targets)),
                capture_output=True,
            )
        if done.returncode == 2:
            raise Refused(done.stderr.decode())
        assert done.returncode in (0, 1), done.stderr
        return done.stdout.decode()

    def build(self, file, keys, **options):
        self.call(f"build -o {file} --min-keys 0", keys, **options)

    def add(self, file, keys, **resources):
        self.call(f"add {file}", keys, **resources)

    def remove(self, file, keys, **resources):
        self.call(f"remove {file}", keys, **resources)

    def query(self, file, keys, **resources):
        return [a == "1" for a in self.call(f"query --answers {file}", keys, **resources).split()]

    def dedup(self, file, keys, **resources):
        return self.call(f"dedup {file}", keys, **resources)

    def merge(self, file, inputs, op, **resources):
        self.call(f"merge -o {file} --op {op} {' '.join(inputs)}", **resources)

    def close(self):
        """It holds nothing."""


class Cpp:
    def __init__(self, rng):
        target, pipe = rng.choice(list(filter(runs, TARGETS))), subprocess.PIPE
        self.process = subprocess.Popen(
            [BUILD / "tests/driver"], stdin=pipe, stdout=pipe, text=True, env=on(target)
        )

    def call(self, verb, **fields):
        write("keys", fields.get("keys", []))
        print(
            json.dumps({"verb": verb, "input": "keys", **fields}),
            file=self.process.stdin,
            flush=True,
        )
        reply = json.loads(self.process.stdout.readline())
        if "error" in reply:
            raise Refused(reply["error"])
        return reply["result"]

    def __getattr__(self, verb):
        if verb in ("build", "add", "remove", "query", "dedup"):
            return lambda file, keys, **options: self.call(verb, file=file, keys=keys, **options)
        if verb in ("sync", "close"):
            return lambda: self.call(verb)
        raise AttributeError(verb)

    def merge(self, file, inputs, op, **resources):
        self.call("merge", file=file, inputs=inputs, op=op, **resources)

    def end(self):
        self.process.communicate()
        assert self.process.returncode == 0


class Python:
    def __init__(self, rng):
        import bitsieve

        self.rng, self.module, self.open = rng, bitsieve, {}

    @contextmanager
    def calling(self):
        try:
            yield
        except self.module.Error as error:
            assert not isinstance(error, self.module.DamagedError), error  # noqa: PT017
            raise Refused(str(error)) from error

    def filter(self, file, writable, resources):
        if (file, writable) not in self.open:
            self.open[file, writable] = self.module.open(file, writable=writable, **resources)
        return self.open[file, writable]

    def container(self, keys):
        import numpy
        import pyarrow

        return self.rng.choice([list, iter, pyarrow.array, numpy.array])(keys)

    def build(self, file, keys, **options):
        with self.calling():
            self.module.build(file, self.container(keys), min_keys=0, **options)

    def add(self, file, keys, **resources):
        with self.calling():
            opened = self.filter(file, True, resources)
            opened.add(*keys) if len(keys) == 1 else opened.add_many(self.container(keys))

    def remove(self, file, keys, **resources):
        with self.calling():
            self.filter(file, True, resources).remove_many(self.container(keys))

    def query(self, file, keys, **resources):
        opened = self.filter(file, False, resources)
        return (
            [keys[0] in opened]
            if len(keys) == 1
            else list(opened.contains_many(self.container(keys)))
        )

    def merge(self, file, inputs, op, **resources):
        with self.calling():
            self.module.merge(file, inputs, op=op, **resources)

    def sync(self):
        for (_, writable), opened in self.open.items():
            if writable:
                opened.sync()

    def close(self):
        while self.open:
            self.open.popitem()[1].close()


TEXT, U64, POINTER = ctypes.c_char_p, ctypes.c_uint64, ctypes.c_void_p


class CKeys(ctypes.Structure):
    _fields_ = [
        ("count", U64),
        ("bytes", TEXT),
        *((name, ctypes.POINTER(U64)) for name in ("offsets", "u64", "i64")),
    ]


class COptions(ctypes.Structure):
    _fields_ = [
        *[("kind", TEXT), ("key", TEXT), ("fpr", ctypes.c_double), ("capacity", U64)],
        *((name, TEXT) for name in ("range", "like", "hash", "funnel")),
        *[("bits_per_key", ctypes.c_double), ("probes", ctypes.c_uint), ("seed", U64)],
        *[("min_keys", U64), ("threads", ctypes.c_uint), ("memory", U64), ("temp_dir", TEXT)],
        *[("min_count", U64), ("labels", ctypes.c_bool), ("meta", POINTER)],
        *[("cancel", POINTER), ("reserved", U64 * 16)],
    ]


class C:
    def __init__(self, _rng):
        self.library, self.readers, self.writers = ctypes.CDLL(BUILD / "lib/libbitsieve.so"), {}, {}
        self.library.bitsieve_last_error.restype = TEXT

    def call(self, name, *arguments):
        if status := getattr(self.library, f"bitsieve_{name}")(*arguments):
            assert status < 7, self.library.bitsieve_last_error()
            raise Refused(self.library.bitsieve_last_error().decode())

    def handle(self, name, *arguments):
        handle = POINTER()
        self.call(name, *arguments, ctypes.byref(handle))
        return handle

    @staticmethod
    def keys(keys):
        if keys and isinstance(keys[0], int):
            return CKeys(len(keys), i64=(U64 * len(keys))(*keys))
        texts = [key.encode() for key in keys]
        offsets = (U64 * (len(keys) + 1))(0, *itertools.accumulate(map(len, texts)))
        return CKeys(len(keys), b"".join(texts), offsets)

    @staticmethod
    def options(options):
        fields = {k: v.encode() if isinstance(v, str) else v for k, v in options.items()}
        return ctypes.byref(COptions(min_keys=2**64 - 1, **fields))

    def writer(self, file, resources):
        if file not in self.writers:
            self.writers[file] = self.handle("writer_open", file.encode(), self.options(resources))
        return self.writers[file]

    def build(self, file, keys, **options):
        builder = self.handle("builder_new", file.encode(), self.options(options))
        try:
            self.call("builder_add", builder, self.keys(keys))
            self.call("builder_commit", builder)
        finally:
            self.library.bitsieve_builder_free(builder)

    def add(self, file, keys, **resources):
        self.call("writer_add", self.writer(file, resources), self.keys(keys))

    def remove(self, file, keys, **resources):
        self.call("writer_remove", self.writer(file, resources), self.keys(keys))

    def query(self, file, keys, **_resources):
        if file not in self.readers:
            self.readers[file] = self.handle("open", file.encode(), False)
        hits = (ctypes.c_bool * len(keys))()
        self.call("contains_many", self.readers[file], self.keys(keys), hits)
        return list(hits)

    def merge(self, file, inputs, op, **resources):
        names = (TEXT * len(inputs))(*(name.encode() for name in inputs))
        self.call(
            "merge", file.encode(), names, U64(len(inputs)), op.encode(), self.options(resources)
        )

    def sync(self):
        for writer in self.writers.values():
            self.call("writer_sync", writer)

    def close(self):
        while self.readers:
            self.library.bitsieve_close(self.readers.popitem()[1])
        while self.writers:
            self.call("writer_close", self.writers.popitem()[1])


def library_names(verb):
    """The "kinds" or the "rules" of this release."""
    done = subprocess.run(
        [BUILD / "tests/driver"],
        input=lines([json.dumps({"verb": verb})]),
        capture_output=True,
        text=True,
        check=True,
    )
    return json.loads(done.stdout)["result"]
