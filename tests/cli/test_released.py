"""What version 0.1.0 wrote opens whole. It wrote the files in tests/released, from simulated devices."""
import shutil

from common import H100_FULL, RELEASED, Case

GPU = f"--device sim:{RELEASED}/architecture.json"


class Released(Case):
    def reopened(self, path, *options):
        """Resuming a result that has nothing pending writes it out again."""
        return self.json("measure --resume", path, "-o again.json", *options)

    def test_a_plain_result_keeps_every_key(self):
        old = self.read(RELEASED / "plain.json")
        new = self.reopened(RELEASED / "plain.json", GPU)
        self.assertEqual([point.pop("refused_by", None) for point in new["points"]], [None, None, None, "runtime"])
        self.assertEqual(new, {**old, "version": 2})

    def test_an_unfinished_result_is_finished(self):
        old = self.read(RELEASED / "unfinished.json")
        new = self.reopened(RELEASED / "unfinished.json", GPU)
        self.assertEqual(new["points"][:len(old["points"])], old["points"])
        self.assertEqual([point["lds"] for point in new["points"]], list(range(1, 9)))
        self.assertTrue(new["software"]["residency"].startswith("0.1.0; "))

    def test_a_packed_result_is_published_again_with_every_key(self):
        self.call("publish", H100_FULL)
        path, = self.folder.glob("results/*/*/*/*.json")

        def unpacked(result):
            points = [{**result["outcomes"][point.pop("outcome")], **point} for point in result["points"]]
            return [{key: value for key, value in point.items() if key != "refused_by"} for point in points]
        self.assertEqual(unpacked(self.read(path)), unpacked(self.read(H100_FULL)))
        shutil.copy(H100_FULL, path)
        self.assertIn("already holds this result", self.call("publish", H100_FULL).stderr)

    def test_an_architecture_file_is_read(self):
        answer = self.json("predict --block 32 --lds 10241 --architecture", RELEASED / "architecture.json")
        self.assertEqual(answer["blocks_per_cu"], 102400 // 11520)

    def test_report_replaces_its_old_pages(self):
        shutil.copytree(RELEASED / "site", "site")
        self.call("report -o site/", RELEASED / "plain.json")
        self.assertIn('content="residency report"', (self.folder / "site/index.html").read_text())
