"""Large results keep every observation, and are read as a stream."""
import json
import resource

from common import CASES, H100_FULL, Case, needs_probes, stand_in

MEGABYTE = 1 << 20
BREAKDOWNS = ("waves_by_simd", "waves_by_engine", "waves_by_die", "waves_by_stream")


def within(limit_bytes):
    return lambda: resource.setrlimit(resource.RLIMIT_DATA, (limit_bytes, limit_bytes))


class Published(Case):
    @needs_probes("gfx908")
    def test_the_published_copy_gives_the_same_fit(self):
        self.call("measure --suite full -o full.json", env=stand_in(f"{CASES}/random-placement.json"))
        self.call("publish full.json")
        published, = self.folder.glob("results/*/*/*/*.json")
        fit = self.json("characterise --from full.json")
        self.assertEqual(self.json("characterise --from", published), fit)

        # Version 0.1.0 cut the breakdowns from most points of a large result.
        cut = {**self.read("full.json"), "version": 1}
        for point in cut["points"][100:]:
            for key in ("refused_by", *BREAKDOWNS):
                point.pop(key, None)
        self.assertEqual(self.json("characterise --from", self.write("cut.json", cut))["architecture"], fit["architecture"])


class Streaming(Case):
    def test_the_order_of_keys_does_not_matter(self):
        self.call("measure --device sim:mi100 --raw -o plain.json")
        for path in ("plain.json", H100_FULL):
            self.call("report -o expected.csv", path)
            document = self.read(path)
            for reordered in (json.dumps(document, sort_keys=True), json.dumps(dict(reversed(document.items())))):
                self.call("report -o reordered.csv", self.write("reordered.json", reordered))
                self.assertEqual((self.folder / "reordered.csv").read_text(), (self.folder / "expected.csv").read_text())

    def test_a_result_is_read_in_four_times_its_size_and_less_memory_is_an_error(self):
        self.call("measure --device sim:780m --block 64:1024:64 --lds 1:2500 -o large.json")
        size = (self.folder / "large.json").stat().st_size
        self.assertGreater(size, 10 * MEGABYTE)
        score, = self.json("validate large.json --calculator model", preexec_fn=within(4 * size))["scores"]
        self.assertEqual(score["answered"], 40000)
        self.refused("validate large.json", "out of memory", preexec_fn=within(size // 2))
