"""Draws the example's images and masks. Needs Pillow."""

import random
from pathlib import Path

from PIL import Image, ImageDraw

SIDE = 96
GROUND, ROOFS = (88, 120, 72), {1: (150, 150, 156), 2: (170, 82, 60)}
UNLABELLED = 255


def main() -> None:
    chance = random.Random(0)
    for split, count in (("train", 12), ("val", 4)):
        for number in range(count):
            image, mask = Image.new("RGB", (SIDE, SIDE), GROUND), Image.new("L", (SIDE, SIDE))
            for label, colour in 2 * list(ROOFS.items()):
                left, top = chance.randrange(SIDE - 30), chance.randrange(SIDE - 30)
                box = (left, top, left + chance.randint(12, 30), top + chance.randint(12, 30))
                ImageDraw.Draw(image).rectangle(box, fill=colour)
                ImageDraw.Draw(mask).rectangle(box, fill=label, outline=UNLABELLED)
            for kind, picture in (("images", image), ("masks", mask)):
                folder = Path(__file__).parent / "data" / split / kind
                folder.mkdir(parents=True, exist_ok=True)
                picture.save(folder / f"{number:02}.png", optimize=True)


if __name__ == "__main__":
    main()
