"""Cut the small font that a browser gets first: python -m sentrep_core.recipes.font"""

import io

from fontTools import subset, ttLib

from sentrep_core.paths import app_folder
from sentrep_core.text.dictionary import character_counts
from sentrep_core.text.glyphs import packaged_face_bytes
from sentrep_core.text.script import to_traditional

if __name__ == "__main__":
    common = [character for character, _ in character_counts().most_common(5000)]
    marks = [*range(0x1CD, 0x1DD), *range(0x3000, 0x3020), *range(0xFF01, 0xFF5F)]
    font = ttLib.TTFont(io.BytesIO(packaged_face_bytes()))
    cutter = subset.Subsetter(subset.Options(hinting=False, layout_features=[], name_IDs=["*"]))
    cutter.populate(unicodes=marks, text="".join(common) + to_traditional(" ".join(common[:3500])))
    cutter.subset(font)
    font.save(app_folder() / "pages/_ui/font/common.otf")
