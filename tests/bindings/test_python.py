"""Each test records a script on the manual clock, which `advance` moves, and asks the trace."""
import os
import subprocess
import sys
import tempfile
import textwrap
import unittest

import lapse

PRELUDE = f"""import asyncio, contextlib, ctypes, threading, lapse; \
engine = ctypes.CDLL({os.path.abspath("libengine.so")!r}); advance = engine.advance
"""
RECORD = ["lapse", "record", "-q", "--clock", "manual", "-o", "t.lapse", "--"]


class Recorded(unittest.TestCase):
    def setUp(self):
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(self.enterContext(tempfile.TemporaryDirectory()))

    def run_script(self, script, before=(*RECORD, sys.executable), after=(), status=0):
        with open("main.py", "w") as file:
            file.write(PRELUDE + textwrap.dedent(script).lstrip("\n"))
        ran = subprocess.run([*before, "main.py", *after], stdout=subprocess.PIPE, text=True)
        self.assertEqual(ran.returncode, status)
        return ran.stdout

    def record(self, script, **how):
        printed = self.run_script(script, **how)
        self.expect("select text from warnings")
        return printed

    def expect(self, sql, *rows):
        self.assertEqual([tuple(row.values()) for row in lapse.query("t.lapse", sql)], list(rows))


class Marked(Recorded):
    def test_zones_have_their_places_times_and_notes(self):
        self.record("""
            def update():
                with lapse.zone() as zone:
                    zone.text("a\\udc80"); zone.text("é"); zone.value(2**62); zone.rename("x")
                    with lapse.zone("physics", color=0xff0000):
                        advance(30)
                    advance(5)
            update()
            with contextlib.suppress(KeyError), lapse.zone("physics"):
                advance(7)
                raise KeyError
        """)
        self.expect(
            "select site_name, function, file like '%/main.py', line, depth, duration_ns "
            "from zones order by start_ns, depth",
            ("update", "update", 1, 3, 0, 35),
            ("physics", "update", 1, 5, 1, 30),
            ("physics", "<module>", 1, 9, 0, 7),
        )
        self.expect("select text, value from zones where name = 'x'", ("a\\udc80\né", 2**62))

    def test_a_decorated_function_stays_what_it_was(self):
        printed = self.record("""
            import inspect, pickle
            @lapse.zone
            def add(a, b=1):
                "Adds."
                advance(2)
                return a + b
            class Body:
                @lapse.zone("moving")
                def move(self): return self
                @lapse.zone()
                @classmethod
                def make(cls): return cls()
            print(add(1, b=2), add.__doc__, inspect.signature(add), Body.make().move().__class__,
                  pickle.loads(pickle.dumps(add)) is add, lapse.zone(len)("ab"))
        """)
        self.assertEqual(printed, "3 Adds. (a, b=1) <class '__main__.Body'> True 2\n")
        self.expect("select name, line, duration_ns from zones order by 1",
                    ("Body.make", 11, 0), ("add", 3, 2), ("len", None, 0), ("moving", 9, 0))

    def test_a_generator_has_only_its_own_time(self):
        printed = self.record("""
            @lapse.zone
            def items():
                advance(1)
                print((yield))
                try:
                    yield
                except KeyError:
                    advance(2)
                    return "end"
            @lapse.zone
            async def stream():
                advance(3)
                yield 1
            async def main():
                async for _ in stream():
                    advance(100)
            taken = items()
            next(taken); advance(100); taken.send("sent")
            try:
                taken.throw(KeyError)
            except StopIteration as end:
                print(end.value)
            asyncio.run(main())
        """)
        self.assertEqual(printed, "sent\nend\n")
        self.expect("select name, count(*), sum(duration_ns) from zones group by 1",
                    ("items", 3, 3), ("stream", 2, 3))

    def test_frames_plots_and_messages(self):
        self.record("""
            for value in 2**60 + 1, 0.5:
                advance(10)
                lapse.plot("load", value); lapse.frame(); lapse.frame("audio")
            lapse.message("low", severity="warning")
        """)
        self.expect("select value from plot_points", (2**60 + 1,), (0.5,))
        self.expect("select count(*), sum(duration_ns) from frames", (4, 40))
        self.expect("select text, severity from messages", ("low", "warning"))

    def test_choosing_what_is_recorded(self):
        self.record("""
            for ns in 999, 1000:
                with lapse.zone("slow", if_slower=1e-6), lapse.zone("child"):
                    advance(ns)
            with lapse.zone("off", active=False):
                lapse.suspend()
                with lapse.zone("suspended"):
                    assert not lapse.is_recording()
                lapse.resume()
        """)
        self.expect("select name, duration_ns from zones order by 1", ("child", 1000),
                    ("slow", 1000))

    def test_threads_have_their_names_and_may_share_a_zone(self):
        self.record("""
            shared, entered, left = lapse.zone("shared"), threading.Event(), threading.Event()
            def work():
                with shared:
                    entered.set(); left.wait(); advance(5)
            worker = threading.Thread(target=work, name="a worker with a long name")
            with shared, shared:
                worker.start(); entered.wait(); advance(1)
            left.set(); worker.join()
        """)
        self.expect("select thread like 'a worker with a long name', depth, duration_ns "
                    "from zones order by 1, 2", (0, 0, 1), (0, 1, 1), (1, 0, 6))

    def test_each_task_nests_by_itself(self):
        self.record("""
            @lapse.zone
            def parse():
                engine.step_engine(ctypes.CFUNCTYPE(None)(lambda: advance(1)))
            @lapse.zone
            async def handle(turns):
                with lapse.zone("wait"):
                    for _ in range(turns):
                        await asyncio.sleep(0)
                parse()
                lapse.message("done")
            async def main():
                await asyncio.gather(handle(1), asyncio.create_task(handle(3), name="named"))
                for _ in range(1000):
                    await asyncio.create_task(handle(1))
            with lapse.zone("run"):
                asyncio.run(main())
        """)
        self.expect("select name, depth, count(*), sum(duration_ns) from zones group by 1, 2",
                    ("engine", 2, 1002, 1002), ("handle", 0, 1002, 1003), ("parse", 1, 1002, 1002),
                    ("run", 0, 1, 1002), ("wait", 1, 1002, 1))
        self.expect("select count(distinct thread) < 6, sum(thread = 'named') from zones", (1, 4))
        self.expect("select distinct zone from messages", ("handle",))

    def test_c_nests_with_python_in_one_process(self):
        script = """
            with lapse.zone("outer"):
                engine.step_engine(ctypes.CFUNCTYPE(None)(lapse.zone("inner")(lambda: None)))
        """
        for before in RECORD, ["env", "LAPSE_OUTPUT=t.lapse"]:
            self.record(script, before=[*before, sys.executable])
            self.expect("select name, depth from zones order by 2", ("outer", 0), ("engine", 1),
                        ("inner", 2))
            os.remove("t.lapse")
            self.assertEqual(os.listdir(), ["main.py"])

    def test_a_script_may_record_itself(self):
        self.record("""
            lapse.start("t.lapse")
            with lapse.zone("kept"):
                pass
            lapse.stop()
            assert lapse.query("t.lapse", "select name from zones") == [{"name": "kept"}]
        """, before=[sys.executable])
        self.assertRaises(FileExistsError, lapse.start, "t.lapse")
        self.assertRaisesRegex(RuntimeError, "no recording", lapse.stop)

    def test_mistakes_are_named(self):
        self.assertRaisesRegex(TypeError, "decorates functions", lapse.zone, 3)
        self.assertRaisesRegex(TypeError, "colour", lapse.zone, "a", colour=1)
        self.assertRaisesRegex(ValueError, "seconds", lapse.zone, "a", if_slower=float("nan"))
        self.assertRaisesRegex(ValueError, "'loud'", lapse.message, "a", severity="loud")
        self.assertRaises(TypeError, lapse.plot, "a", "b")
        self.assertRaisesRegex(lapse.QueryError, "-missing", lapse.query, "-missing", "select 1")
        self.record("")
        self.assertRaisesRegex(lapse.QueryError, "lapsus", lapse.query, "t.lapse", "select lapsus")


class EveryFunction(Recorded):
    def run_script(self, script, **how):
        return super().run_script(script, before=[*RECORD, sys.executable, "-m", "lapse"], **how)

    def test_an_unchanged_script_runs_as_it_would(self):
        printed = self.record("""
            import sys
            def fib(n):
                advance(1)
                return n if n < 2 else fib(n - 1) + fib(n - 2)
            def fail():
                raise SystemExit(3)
            thread = threading.Thread(target=fib, args=[2], name="other")
            thread.start(); thread.join()
            print(__name__, sys.argv[1:], fib(10))
            fail()
        """, after=["-m", "--help"], status=3)
        self.assertEqual(printed, "__main__ ['-m', '--help'] 55\n")
        self.expect("select name, thread = 'other', count(*), sum(self_ns), min(depth) from zones "
                    "where file like '%/main.py' and line > 1 group by 1, 2",
                    ("fail", 0, 1, 0, 1), ("fib", 0, 177, 177, 1), ("fib", 1, 3, 3, 1))
        self.expect("select count(*) from zones where file like '%importlib.%' or file like "
                    "'%/lapse/_%'", (0,))

    def test_decorating_is_no_call_of_the_program(self):
        self.record("""
            @lapse.zone
            def marked():
                pass
        """)
        self.expect("select count(*) from zones where name in ('unwrap', 'update_wrapper') and "
                    "depth = 1", (0,))

    def test_marked_zones_keep_their_times_across_yields(self):
        self.record("""
            @contextlib.contextmanager
            def timed():
                with lapse.zone("yields"):
                    yield
            async def nap():
                with lapse.zone("awaits"):
                    await asyncio.sleep(0)
                    advance(1)
            async def main():
                await asyncio.gather(nap(), nap())
            with timed():
                asyncio.run(main())
        """)
        self.expect("select name, sum(duration_ns) from zones where name in ('yields', 'awaits', "
                    "'nap') group by 1", ("awaits", 3), ("nap", 2), ("yields", 2))
