"""Cut the small font that a browser gets first: python -m sentrep_research.recipes.font"""

from sentrep_core.paths import app_folder
from sentrep_core.text.dictionary import character_counts
from sentrep_core.text.glyphs import cut_font
from sentrep_core.text.script import to_traditional

if __name__ == "__main__":
    common = [character for character, _ in character_counts().most_common(5000)]
    marks = [*range(0x1CD, 0x1DD), *range(0x3000, 0x3020), *range(0xFF01, 0xFF5F)]
    text = "".join([*common, *map(chr, marks)]) + to_traditional(" ".join(common[:3500]))
    (app_folder() / "pages/_ui/font/common.otf").write_bytes(cut_font(text))
