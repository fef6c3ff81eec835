"""kiln filter on TIFF files that tifffile, Pillow and OpenCV write, read back with the same three.

The tests keep to one shape of weights and few kinds of pixel, because each costs a compile.
"""

import io
import os
import resource
import struct
import subprocess
import sys
import tempfile
import unittest
from importlib.util import find_spec
from pathlib import Path

if not find_spec("tifffile") or not find_spec("PIL"):
    print("skipped: the tests of TIFF need python3-tifffile and python3-pil")
    sys.exit(77)

import numpy
import tifffile
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image, ImageCms

KILN = os.environ["TEST_PROGRAM"]
HEIGHT, WIDTH = 37, 53
RANDOM = numpy.random.default_rng(1)


def noise(kind="u1", *channels, pages=()):
    values = RANDOM.random((*pages, HEIGHT, WIDTH, *channels))
    return (values * (1 if kind[0] == "f" else numpy.iinfo(kind).max)).astype(kind)


def shifted(pixels, axis=1):
    """What the default weights below make of them."""
    return numpy.roll(pixels, 1, axis)


def shown(path, mode=None):
    """The pixels as Pillow displays them."""
    with Image.open(path) as image:
        return numpy.asarray(image.convert(mode) if mode else image)


def first_page(path):
    with tifffile.TiffFile(path) as file:
        page = file.pages[0]
        return page, {tag.code: tag.value for tag in page.tags}


def directory(tags, following=0):
    """A little-endian directory, in which each tag is one LONG."""
    entries = [struct.pack("<HHII", code, 4, 1, value) for code, value in sorted(tags.items())]
    return struct.pack("<H", len(tags)) + b"".join(entries) + struct.pack("<I", following)


HEADER = b"II*\0\x08\0\0\0"
ONE_PIXEL = {256: 1, 257: 1, 258: 8, 259: 1, 262: 1, 273: 1, 279: 1}


class Tiff(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(folder.name)

    def skip(self, reason):
        print(f"\nskipped: {reason}")
        self.skipTest(reason)

    def filter(self, *words, weights="1 0", status=0, **options):
        Path("weights.txt").write_text(weights)
        command = [KILN, "filter", "--kernel", "weights.txt", "--border", "wrap", *words]
        result = subprocess.run(command, capture_output=True, timeout=300, **options)
        # Rusticl's compiler prints warnings of its own. libtiff must not.
        lines = [line for line in result.stderr.decode().splitlines() if "MESA: " not in line]
        self.assertEqual(result.returncode, status, lines)
        for line in lines:
            self.assertRegex(line, "^kiln: ")
        return "\n".join(lines)

    def filter_all(self, *words, **options):
        return self.filter(*sorted(Path().glob("*.tif")), "--output-dir", "out", *words, **options)

    def assert_refused(self, reasons):
        lines = self.filter_all(status=1).splitlines()
        for name, reason in reasons.items():
            self.assertIn(reason, next(line for line in lines if f" {name}.tif: " in line))
        self.assertEqual(os.listdir("out"), [])

    def test_every_arrangement_is_read_and_written_again(self):
        arrangements = [
            {},
            {"rowsperstrip": 5, "byteorder": ">"},
            {"tile": (16, 32), "bigtiff": True},
            {"tile": (64, 64), "compression": "zlib", "byteorder": ">", "bigtiff": True},
            {"compression": "lzma", "planarconfig": "separate", "rowsperstrip": 8},
            {"tile": (32, 16), "planarconfig": "separate", "byteorder": ">"},
        ]
        cases = {}
        for pixels in noise("u1", 3), noise("u2", 3), noise("f4"):
            for options in arrangements:
                is_planar = "planarconfig" in options
                if is_planar and pixels.ndim == 2:
                    continue
                stored = numpy.moveaxis(pixels, 2, 0) if is_planar else pixels
                name = f"{len(cases)}.tif"
                cases[name] = shifted(stored, 2 if is_planar else 1)
                colours = "rgb" if pixels.ndim == 3 else "minisblack"
                tifffile.imwrite(name, stored, photometric=colours, **options)
        self.assertEqual(self.filter_all(), "")
        for name, expected in cases.items():
            result = tifffile.imread(f"out/{name}")
            assert_array_equal(result, expected, name)
            self.assertEqual(result.dtype, expected.dtype)
            before, after = first_page(name)[0], first_page(f"out/{name}")[0]
            for fact in "compression", "tilewidth", "tilelength", "planarconfig", "photometric":
                self.assertEqual(getattr(before, fact), getattr(after, fact), (name, fact))
            self.assertEqual(Path(name).read_bytes()[:4], Path("out", name).read_bytes()[:4])

    def test_pillows_compressions_palettes_and_single_bits(self):
        colour = Image.fromarray(noise("u1", 3))
        for compression in "tiff_lzw", "packbits", "tiff_adobe_deflate", "jpeg":
            colour.save(f"{compression}.tif", compression=compression)
        colour.convert("YCbCr").save("ycbcr.tif", compression="jpeg")
        colour.convert("P").save("palette.tif")
        colour.convert("1").save("bits.tif")
        colour.convert("1").save("fax.tif", compression="group4")
        self.filter_all()
        for path in Path().glob("*.tif"):
            assert_array_equal(shown("out" / path, "RGB"), shifted(shown(path, "RGB")), path.name)
        self.assertEqual(first_page("out/tiff_lzw.tif")[0].compression, 5)
        self.assertEqual(first_page("out/jpeg.tif")[0].compression, 8)

    def test_opencvs_files(self):
        if not find_spec("cv2"):
            self.skip("OpenCV's TIFF files need python3-opencv")
        import cv2

        cases = {"a.tif": noise("u1", 3), "b.tif": noise("u2", 3), "c.tif": noise("f4")}
        for name, pixels in cases.items():
            cv2.imwrite(name, pixels)
        cv2.imwrite("alpha.tif", numpy.full((2, 2, 4), 200, "u1"))
        stack = noise(pages=[3])
        cv2.imwritemulti("stack.tif", list(stack))
        self.filter_all()
        for name, pixels in cases.items():
            assert_array_equal(cv2.imread(f"out/{name}", cv2.IMREAD_UNCHANGED), shifted(pixels))
        pages = cv2.imreadmulti("out/stack.tif", flags=cv2.IMREAD_UNCHANGED)[1]
        assert_array_equal(pages, shifted(stack, 2))
        self.assertEqual(first_page("out/alpha.tif")[0].extrasamples, (2,))

    def test_white_is_zero_is_filtered_as_it_is_shown(self):
        grey = noise()
        tifffile.imwrite("in.tif", grey, photometric="miniswhite")
        self.filter("in.tif", "out.png")
        assert_array_equal(shown("out.png"), 255 - shifted(grey))
        self.filter("in.tif", "out.tif", weights="0 0")
        self.assertEqual(first_page("out.tif")[0].photometric, 0)
        assert_array_equal(tifffile.imread("out.tif"), 255)

    def test_odd_bits_are_scaled_and_a_deep_palette_keeps_its_depth(self):
        tags = ONE_PIXEL | {256: 2, 258: 12, 273: 98, 279: 3}
        Path("twelve.tif").write_bytes(HEADER + directory(tags) + b"\xff\xf0\x01")
        palette, indexes = RANDOM.integers(0, 65536, (3, 256), "u2"), noise()
        tifffile.imwrite("palette.tif", indexes, colormap=palette)
        self.assertIn("12 bits are scaled to 16", self.filter_all())
        assert_array_equal(tifffile.imread("out/twelve.tif"), [[16, 65535]])
        assert_array_equal(tifffile.imread("out/palette.tif"), shifted(palette.T[indexes]))

    def test_floats_keep_their_sign_and_signed_integers_become_floats(self):
        tifffile.imwrite("signed.tif", numpy.array([[-300, 200]], "i2"))
        tifffile.imwrite("bytes.tif", numpy.array([[10, 200]], "u1"))
        self.assertIn("int16 becomes float32", self.filter_all(weights="-1 1"))
        assert_array_equal(tifffile.imread("out/signed.tif"), [[-500, 500]])
        assert_array_equal(tifffile.imread("out/bytes.tif"), [[190, 190]])

    def test_each_kind_of_alpha_is_blurred_as_it_means(self):
        straight = numpy.array([[[200, 100, 50, 102], [9, 9, 9, 0]]], "u1")
        associated = numpy.array([[[80, 40, 20, 102], [0, 0, 0, 0]]], "u1")
        tifffile.imwrite("2.tif", straight, photometric="rgb", extrasamples=[2])
        tifffile.imwrite("1.tif", associated, photometric="rgb", extrasamples=[1])
        tifffile.imwrite("0.tif", associated, photometric="rgb", extrasamples=[0])
        self.filter_all(weights=".5 .5")
        for kind, pixel in enumerate([[40, 20, 10, 51], [40, 20, 10, 51], [200, 100, 50, 51]]):
            assert_array_equal(tifffile.imread(f"out/{kind}.tif"), [[pixel] * 2])
            self.assertEqual(first_page(f"out/{kind}.tif")[0].extrasamples, (kind,))
        self.filter("1.tif", "out.png", weights=".5 .5")
        assert_array_equal(shown("out.png"), [[[200, 100, 50, 51]] * 2])
        self.filter("1.tif", "kept.tiff", "--keep-alpha", weights=".5 .5")
        assert_array_equal(tifffile.imread("kept.tiff"), associated)

    def test_float_alpha_is_opaque_at_one_or_at_white(self):
        cases = {
            "bright": ([200, 100, 50, 0.4], 2),
            "bright_associated": ([80, 40, 20, 0.4], 1),
            "scaled": ([200, 100, 50, 102], 2),
            "scaled_associated": ([80, 40, 20, 102], 1),
        }
        for name, (pixel, kind) in cases.items():
            pixels = numpy.array([[pixel] * 2], "f4")
            tifffile.imwrite(f"{name}.tif", pixels, photometric="rgb", extrasamples=[kind])
        self.filter_all("--format", "png", "--white", "255")
        for name in cases:
            assert_array_equal(shown(f"out/{name}.png"), [[[200, 100, 50, 102]] * 2], name)

    def test_profile_resolution_and_orientation_pass_between_formats(self):
        profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
        pixels = noise("u1", 3)
        tags = [(274, "H", 1, 6), (34675, 7, len(profile), profile)]
        tifffile.imwrite("in.tif", pixels, resolution=(300, 150), extratags=tags)
        upright = shifted(numpy.rot90(pixels, -1))
        self.filter("in.tif", "same.tif")
        tags = first_page("same.tif")[1]
        kept = [tags[code] for code in (274, 282, 283, 296, 34675)]
        self.assertEqual(kept, [6, (300, 1), (150, 1), 2, profile])
        assert_array_equal(numpy.rot90(tifffile.imread("same.tif"), -1), upright)
        for name in "out.png", "out.jpg":
            self.filter("in.tif", name)
            self.filter(name, "back.tif", "--anchor", "0,0")
            for path in name, "back.tif":
                with Image.open(path) as image:
                    self.assertEqual(image.info["icc_profile"], profile)
                    self.assertEqual(image.size, (HEIGHT, WIDTH))
                    assert_allclose([*map(float, image.info["dpi"])], (150, 300), atol=0.02)
            assert_array_equal(tifffile.imread("back.tif"), shown(name))
        assert_array_equal(shown("out.png"), upright)

    def test_weights_apply_to_the_picture_as_each_orientation_shows_it(self):
        pixels = numpy.tile(noise("u1", 3), (4, 3, 1))
        turned = pixels.swapaxes(0, 1)
        views = [pixels, pixels[:, ::-1], pixels[::-1, ::-1], pixels[::-1]]
        views += [turned, turned[:, ::-1], turned[::-1, ::-1], turned[::-1]]
        for number in range(1, 9):
            tifffile.imwrite(f"{number}.tif", pixels, extratags=[(274, "H", 1, number)])
        self.filter_all("--format", "npy")
        for number, view in enumerate(views, 1):
            assert_array_equal(numpy.load(f"out/{number}.npy"), shifted(view))

    def test_descriptions_and_coordinates_are_kept_or_their_loss_is_told(self):
        tags = [(33550, "d", 3, (0.5, 0.25, 0)), (34735, "H", 4, (1, 1, 0, 0))]
        tags += [(34737, "s", 0, "WGS 84|"), (33432, "s", 0, "mine")]
        tags += [(286, 5, 1, (3, 2)), (318, 5, 2, (1, 4, 1, 2)), (319, 5, 6, (1, 2, 1, 4) * 3)]
        tifffile.imwrite("in.tif", noise(), description="a map", metadata=None, extratags=tags)
        self.assertEqual(self.filter("in.tif", "out.tif"), "")
        kept = first_page("out.tif")[1]
        self.assertEqual([kept[tag[0]] for tag in tags], [tag[3] for tag in tags])
        self.assertEqual(kept[270], "a map")
        self.assertIn("GeoTIFF's coordinates", self.filter("in.tif", "out.png"))

    def test_every_loss_is_told(self):
        tags = [(34735, "H", 4, (1, 1, 0, 0))]
        tifffile.imwrite("in.tif", noise(), resolution=(10**5, 10**5), extratags=tags)
        self.assertIn("coordinates; so fine a resolution", self.filter("in.tif", "out.jpg"))
        self.assertNotIn("resolution", self.filter("in.tif", "out.png"))
        tags = [(700, "B", 4, b"<x/>"), (34682, "s", 0, "PixelWidth=1e-9"), (42113, "s", 0, "0")]
        tifffile.imwrite("in.tif", noise(), extratags=tags)
        self.assertRegex(self.filter("in.tif", "out.tif"), "XMP.*such as 34682.*no data")

    def test_stack_is_filtered_whole_and_in_place_but_never_cut(self):
        pages = [noise(), noise("u2", 3)[:9], noise("f4")[:, :7]]
        with tifffile.TiffWriter("in.tif") as file:
            file.write(pages[0][::4, ::4], subfiletype=1)
            for page in pages:
                file.write(page)
                file.write(page[::2, ::2], subfiletype=1)
        for name in "out.png", "out.jpg", "out.npy":
            self.assertIn("the input has 3", self.filter("in.tif", name, status=1))
            self.assertFalse(Path(name).exists())
        self.filter("-", "piped.tif", input=Path("in.tif").read_bytes())
        self.assertEqual(self.filter("in.tif", "in.tif").count("thumbnails"), 1)
        self.assertEqual(Path("in.tif").read_bytes(), Path("piped.tif").read_bytes())
        with tifffile.TiffFile("in.tif") as file:
            for result, page in zip(file.pages, pages, strict=True):
                assert_array_equal(result.asarray(), shifted(page))

    def test_picture_with_a_pyramid_is_one_page(self):
        grey = noise()
        with tifffile.TiffWriter("in.tif") as file:
            file.write(grey, subifds=1)
            file.write(grey[::2, ::2], subfiletype=1)
            file.write(grey[::4, ::4], subfiletype=1)
        self.assertIn("reduced copies", self.filter("in.tif", "out.png"))
        assert_array_equal(shown("out.png"), shifted(grey))

    def test_imagej_stack_keeps_its_axes_even_with_a_single_directory(self):
        stack = noise("u2", pages=[3, 2])
        facts = {"axes": "ZCYX", "unit": "um", "Labels": list("abcdef")}
        options = {"imagej": True, "metadata": facts, "resolution": (2.5, 2.5), "byteorder": ">"}
        tifffile.imwrite("all.tif", stack, **options)
        tifffile.imwrite("one.tif", stack, truncate=True, **options)
        self.filter_all()
        for name in "out/all.tif", "out/one.tif":
            with tifffile.TiffFile(name) as file:
                assert_array_equal(file.asarray(), shifted(stack, 3))
                self.assertEqual(file.series[0].axes, "ZCYX")
                self.assertEqual(file.imagej_metadata["Labels"], facts["Labels"])
                self.assertEqual(file.pages[0].tags[282].value, (5, 2))
                # ImageJ would take an uncompressed one's directories for pixels.
                self.assertEqual(file.pages[0].compression, 8)
        self.assertIn("the input has 6", self.filter("one.tif", "out.png", status=1))

    def test_page_that_was_taken_from_an_imagej_stack_is_filtered_with_a_note(self):
        grey = noise()
        tifffile.imwrite("in.tif", grey, description="ImageJ=1\nimages=9\n", metadata=None)
        self.assertIn("fewer pages", self.filter("in.tif", "out.png"))
        assert_array_equal(shown("out.png"), shifted(grey))

    def test_tifffiles_and_omes_stacks_keep_their_shape(self):
        stack = noise("u2", pages=[2, 5])
        tifffile.imwrite("plain.tif", stack)
        tifffile.imwrite("cells.ome.tif", stack, metadata={"axes": "TZYX"})
        tifffile.imwrite("signed.ome.tif", stack.astype("i2"))
        tifffile.imwrite("bits.ome.tif", stack > 9999)
        messages = self.filter_all()
        for name in "signed", "bits":
            self.assertIn(f"{name}.ome.tif cannot hold the description", messages)
        for name in "out/plain.tif", "out/cells.ome.tif":
            assert_array_equal(tifffile.imread(name), shifted(stack, 3))
        signed = tifffile.imread("out/signed.ome.tif").reshape(stack.shape)
        assert_array_equal(signed, shifted(stack.astype("i2"), 3))

    def test_new_name_that_an_ome_description_lacks_is_told(self):
        text = '<OME><UUID FileName="in.tif">urn:uuid:1</UUID></OME>'
        tifffile.imwrite("in.tif", noise(), description=text, metadata=None)
        self.assertEqual(self.filter_all(), "")
        self.assertIn("names other files", self.filter("in.tif", "out.tif"))

    def test_what_cannot_be_filtered_is_refused_with_the_cause(self):
        Image.fromarray(noise("u1", 3)).convert("CMYK").save("cmyk.tif")
        tifffile.imwrite("lab.tif", noise("u1", 3), photometric="cielab")
        tifffile.imwrite("five.tif", noise("u1", 5), photometric="minisblack", planarconfig=1)
        tifffile.imwrite("complex.tif", noise("f4").astype("c8"))
        tifffile.imwrite("volume.tif", noise(pages=[5]), volumetric=True, tile=(1, 16, 16))
        tifffile.imwrite("first.tif", noise(pages=[5]), truncate=True)
        tifffile.imwrite("titled.tif", noise(pages=[5]), truncate=True, description="A title")
        tifffile.imwrite("second.tif", noise())
        tifffile.imwrite("second.tif", noise(pages=[5]), truncate=True, append=True)
        tiles = iter([noise()[:16, :16], None])
        tifffile.imwrite("sparse.tif", tiles, shape=(16, 32), dtype="u1", tile=(16, 16))
        tifffile.imwrite("meta.tif", noise(), extratags=[(33629, 5, 3, [1] * 6)])
        tifffile.imwrite("later.tif", noise())
        tifffile.imwrite("later.tif", noise("u1", 4), photometric="separated", append=True)
        with tifffile.TiffWriter("raw.tif") as file:
            file.write(noise(), subfiletype=1, subifds=1)
            file.write(noise())
        Path("codec.tif").write_bytes(HEADER + directory(ONE_PIXEL | {259: 33005}))
        reasons = {"cmyk": "CMYK", "lab": "Lab", "five": "5 channels", "complex": "complex numbers"}
        reasons |= {"volume": "depth 5", "first": "only its first page", "meta": "MetaMorph"}
        reasons |= {"later": "page 2: its colours", "raw": "only previews", "codec": "33005"}
        reasons |= {"second": "page 2: it is a stack", "sparse": "a sparse file"}
        reasons |= {"titled": "only its first page"}
        self.assert_refused(reasons)

    def test_damage_and_false_claims_are_refused(self):
        def saved(pixels, **options):
            tifffile.imwrite(stream := io.BytesIO(), pixels, **options)
            return stream.getvalue()

        Image.fromarray(noise("u1", 3)).save(jpeg := io.BytesIO(), "TIFF", compression="jpeg")
        packed = saved(noise(), compression="zlib")
        large = ONE_PIXEL | {256: 1000, 257: 1000, 259: 8}
        files = {
            "huge": (HEADER + directory(large | {256: 10**5, 257: 10**5}), "more than the limit"),
            "large": (HEADER + directory(large | {256: 30000, 257: 30000}), "cannot hold"),
            "tile": (HEADER + directory(large | {322: 1 << 15, 323: 1 << 15}), "do not suit"),
            "loop": (HEADER + directory(ONE_PIXEL, 8), "loop"),
            "shared": (
                HEADER + b"".join(directory(large, (98 + 90 * i) * (i < 99)) for i in range(100)),
                "cannot hold",
            ),
            "claim": (saved(noise(pages=[9]), imagej=True, truncate=True)[:9000], "9 pages"),
            "endless": (
                saved(noise()[:1, :1], description="ImageJ=1\nimages=999999999\n"),
                "more than",
            ),
            "cut": (saved(noise())[:-10], "cut short"),
            "cut_stack": (saved(noise(pages=[5]))[:-400], "cut short"),
            "deflate": (packed[:-900] + bytes(900), "damaged"),
            "jpeg": (jpeg.getvalue()[:600] + b"\xff\xd9" + jpeg.getvalue()[602:], "damaged"),
        }
        for name, (contents, _) in files.items():
            Path(f"{name}.tif").write_bytes(contents)
        self.assert_refused({name: reason for name, (_, reason) in files.items()})

    def test_failure_on_a_late_page_leaves_the_old_file(self):
        tifffile.imwrite("in.tif", numpy.zeros((8, 2000, 2000), "u1"))
        Path("out.tif").write_text("old")
        limit = (resource.RLIMIT_FSIZE, (20_000_000, 20_000_000))
        messages = self.filter(
            "in.tif", "out.tif", status=1, preexec_fn=lambda: resource.setrlimit(*limit)
        )
        self.assertIn("cannot write out.tif: File too large", messages)
        tifffile.imwrite("in.tif", noise(pages=[5]), compression="zlib")
        Path("in.tif").write_bytes(Path("in.tif").read_bytes()[:-900] + bytes(900))
        self.assertIn("page 5: the TIFF is damaged", self.filter("in.tif", "out.tif", status=1))
        self.assertEqual(Path("out.tif").read_text(), "old")
        self.assertEqual(sorted(os.listdir()), ["in.tif", "out.tif", "weights.txt"])

    def test_program_starts_without_libtiff_or_the_cpp_library(self):
        if "san.so" in (libraries := subprocess.check_output(["ldd", KILN], text=True)):
            self.skip("the sanitizers bring libstdc++ with them")
        self.assertIn("libjpeg", libraries)
        self.assertNotRegex(libraries, r"libtiff|libstdc\+\+")


if __name__ == "__main__":
    unittest.main()
