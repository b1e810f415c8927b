"""Usage: binding.py DEVICE. The Python binding, and through it libgr-device, as a user calls them."""

import asyncio
import gc
import mmap
import os
import select
import shutil
import sys
import threading
import unittest

import gpureplay
import numpy as np

DEVICE = sys.argv.pop(1)
KIND = DEVICE.partition(":")[0]
WEIGHTS = {"weights": np.fromfile("weights.bin", np.float32)}
IMAGES = [np.fromfile(f"image{n}.bin", np.float32).reshape(28, 28) for n in range(2)]
EXPECTED = [np.fromfile(f"expected{n}.bin", np.float32) for n in range(2)]
on_drm = unittest.skipUnless(KIND == "drm", "only the stock drivers share buffers")
in_process = unittest.skipIf(KIND == "daemon", "a service has its own memory")


class Binding(unittest.TestCase):
    def setUp(self):
        self.net = self.enterContext(gpureplay.load("net.gr", DEVICE, weights=WEIGHTS))

    def expect(self, number, outputs):
        self.assertEqual(list(outputs), ["probabilities"])
        np.testing.assert_array_equal(outputs["probabilities"], EXPECTED[number], strict=True)

    def refused(self, status, pattern, call, *arguments, **options):
        with self.assertRaisesRegex(gpureplay.Error, pattern) as caught:
            call(*arguments, **options)
        self.assertEqual(caught.exception.status, status)

    def test_ports_are_listed(self):
        ports = [(p.name, p.role, p.shape, p.dtype.name, p.is_required) for p in self.net.ports.values()]
        self.assertEqual(ports, [("weights", "weight", (4140,), "float32", True),
                                 ("image", "input", (28, 28), "float32", True),
                                 ("probabilities", "output", (10,), "float32", False)])
        self.assertEqual((self.net.entries, self.net.device.name), (("init", "classify"), KIND))

    def test_results_stay_the_callers(self):
        first = self.net.run({"image": IMAGES[0]})
        self.expect(1, self.net.run({"image": IMAGES[1]}, entry="classify"))
        self.net.reset()
        self.expect(0, first)

    def test_arrays_are_taken_as_people_have_them(self):
        image = IMAGES[0]
        for form in image.astype(">f4"), image.astype(float), np.asfortranarray(image), image[None, None], image.tolist():
            self.expect(0, self.net.run({"image": form}))
        for form, error in (image.ravel(), ValueError), (image + 0j, TypeError), (image.astype(float) * 1e300, ValueError):
            self.assertRaisesRegex(error, "port 'image'", self.net.run, {"image": form})

    def test_an_old_input_is_not_used_again(self):
        self.net.run({"image": IMAGES[0]})
        self.refused("unbound", "net.gr: action .*port 'image' has no recorded value", self.net.run)
        self.expect(1, self.net.run({"image": IMAGES[1]}))

    def test_wrong_names_and_roles_are_explained(self):
        self.assertRaisesRegex(KeyError, "the ports are weights, image", self.net.run, {"picture": 0})
        self.assertRaisesRegex(KeyError, "the entries are init, classify", self.net.run, entry="infer")
        self.refused("argument", "port 'probabilities'", self.net.run, {"probabilities": EXPECTED[0]})
        self.refused("argument", "the devices are", gpureplay.load, "net.gr", "gpu")
        self.refused("argument", "use one of: mali-g31", gpureplay.load, "net.gr", "model:voodoo")
        self.net.close()
        self.refused("argument", "closed", self.net.run)

    def test_bad_files_are_explained(self):
        with open("net.gr", "rb") as file:
            good = file.read()
        for status, pattern, content in [("not-container", "empty", b""), ("not-container", "not an ELF", b"hello"),
                                         ("truncated", "truncated", good[:900]),
                                         ("checksum", "damaged", good[:900] + b"\xff\x00" + good[902:])]:
            with open("bad.gr", "wb") as file:
                file.write(content)
            self.refused(status, f"^bad.gr: .*{pattern}", gpureplay.load, "bad.gr", DEVICE)
        self.refused("system", "^none.gr: cannot open", gpureplay.load, "none.gr", DEVICE)
        self.refused("not-container", "not a regular file", gpureplay.load, ".", DEVICE)
        self.refused("gpu-mismatch", "^other.gr: header: made for", gpureplay.load, "other.gr", DEVICE)

    def test_the_file_may_be_written_over(self):
        shutil.copy("net.gr", "copy.gr")
        net = gpureplay.load("copy.gr", DEVICE, weights=WEIGHTS)
        os.truncate("copy.gr", 0)
        self.expect(0, net.run({"image": IMAGES[0]}))
        self.refused("unbound", "^copy.gr: ", net.run)
        if KIND != "daemon":
            self.refused("checksum", "written to", net.reset)

    def test_a_started_run_can_be_selected_and_awaited(self):
        image = IMAGES[0].copy()
        run = self.net.start({"image": image})
        image[:] = IMAGES[1]
        self.refused("argument", "has been started", self.net.run)
        self.assertEqual(select.select([run], [], [], 60)[0], [run])
        self.assertTrue(run.done())
        self.expect(0, run.result())

        async def classify():
            return await self.net.start({"image": image})

        self.expect(1, asyncio.run(classify()))
        self.refused("unbound", "port 'image'", self.net.start().result)
        self.net.start({"image": image})
        self.expect(0, self.net.run({"image": IMAGES[0]}))

    def test_threads_share_a_device(self):
        nets, results = [self.net, gpureplay.load("net.gr", self.net.device, weights=WEIGHTS)], []

        def work(number):
            results.extend((number % 2, nets[number // 2].run({"image": IMAGES[number % 2]})) for _ in range(5))

        threads = [threading.Thread(target=work, args=(number,)) for number in range(4)]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
        self.assertEqual(len(results), 20)
        for number, outputs in results:
            self.expect(number, outputs)

    @in_process
    def test_an_inference_is_one_wait_and_moves_little(self):
        before = self.net.statistics()
        self.net.run({"image": IMAGES[0]})
        spent = {name: count - before[name] for name, count in self.net.statistics().items()}
        self.assertEqual(spent["jobs"], 4)
        self.assertLessEqual(spent["moved_bytes"], 64)
        if KIND == "drm":
            self.assertEqual(spent["waits"], 1)

    def test_mapped_ports_need_no_copy(self):
        if KIND == "daemon":
            self.refused("not-direct", "cannot map", self.net.map, "image")
            return
        image, probabilities = self.net.map("image"), self.net.map("probabilities")
        for number in 0, 1:
            image[:] = IMAGES[number]
            self.assertIs(self.net.run()["probabilities"], probabilities)
            self.expect(number, {"probabilities": probabilities})
        self.assertFalse(probabilities.flags.writeable)
        self.net.close()
        gc.collect()
        np.testing.assert_array_equal(image, IMAGES[1])

    def shared_buffer(self, size=1 << 16):
        descriptor = os.memfd_create("frame")
        self.addCleanup(os.close, descriptor)
        os.ftruncate(descriptor, size)
        return descriptor, np.frombuffer(mmap.mmap(descriptor, size), np.float32)

    @on_drm
    def test_a_ring_of_buffers_is_imported(self):
        ring = [self.shared_buffer() for _ in IMAGES]
        result, probabilities = self.shared_buffer()
        for (_, values), image in zip(ring, IMAGES):
            values[: image.size] = image.ravel()
        self.net.import_dma_buf("probabilities", result)
        for number in 0, 1, 1, 0:
            self.net.import_dma_buf("image", ring[number][0])
            self.assertEqual(self.net.run(), {})
            self.expect(number, {"probabilities": probabilities[:10]})
        self.refused("system", "another port has it", self.net.import_dma_buf, "image", result)
        self.net.reset()
        self.net.run()
        self.expect(0, {"probabilities": probabilities[:10]})
        self.net.map("probabilities")
        self.expect(1, self.net.run({"image": IMAGES[1]}))
        np.testing.assert_array_equal(ring[0][1][:784], IMAGES[0].ravel())

    @on_drm
    def test_a_port_is_exported(self):
        descriptor = self.net.export_dma_buf("image")
        self.addCleanup(os.close, descriptor)
        np.frombuffer(mmap.mmap(descriptor, 4096), np.float32)[:784] = IMAGES[1].ravel()
        self.expect(1, self.net.run())
        with open("net.gr") as file:
            self.refused("system", "cannot share", self.net.import_dma_buf, "image", file.fileno())


unittest.main()
