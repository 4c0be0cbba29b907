"""The headings that people give to the columns that we need."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from sentrep_core.text.script import to_simplified

ROLES = {
    "sentence1": "sentence1 sentencea sent1 s1 text1 texta q1 question1 premise word1 "
    "句子1 句子一 句子a 句1 文本1 第一句 问题1 原句 词1 词语1",
    "sentence2": "sentence2 sentenceb sent2 s2 text2 textb q2 question2 hypothesis word2 "
    "句子2 句子二 句子b 句2 文本2 第二句 问题2 改写 词2 词语2",
    "rating": (
        "rating score meanrating goldscore gold relatedness relatednessscore similarityscore "
        "similarity sim human mean transparency predictability average 透明度 评分 分数 得分 "
        "相似度 平均分 打分 平均 平均值 均值"
    ),
    "c1_rating": "c1rating c1transparency c1st stc1 rating1 首字透明度 首字评分",
    "c2_rating": "c2rating c2transparency c2st stc2 rating2 尾字透明度 尾字评分",
    "word": "word words compound target targetword item stimulus stimuli term character char "
    "simplified traditional 词 词语 单词 词汇 词条 复合词 目标词 词项 汉字 生词 简体 繁体",
    "prime": "prime primeword 启动词",
    "text": "text texts sentence sentences title headline content review comment question "
    "文本 句子 标题 内容 正文 评论 新闻标题 评论内容 语料",
    "label": "label labeldesc class category topic sentiment entailmentjudgment goldlabel "
    "标签 类别 分类 类型 主题 情感",
    "rater": "rater raterid subject sub subj pp workerid subjectid participant participantid "
    "annotator subjectnr subjectno subjectnumber subjid subid participantnr participantno "
    "participantnumber participantcode prolificpid "
    "被试 被试编号 被试号 被试id 参与者 受试者 评分者 评分人",
    "time": "zrt rt meanrt reactiontime responsetime latency 反应时 反应时间",
    "norm": "sd std stdev length strokes frequency freq 标准差 词长 笔画数 词频",
    "split": "split 划分",
    "id": "id index idx no indexid pairid line source year chapter page 编号 序号 年份",
}
TEXT_ROLES = ("word", "text", "sentence1", "sentence2")
_KNOWN = {key: role for role, keys in ROLES.items() for key in keys.split()}
_HAN_RUN = re.compile("[〇\u3400-\u9fff\U00020000-\U000323af]+")
_LONGEST_ASKED = 6
FEWEST_ASKED = 5
"""With fewer words in its headings, a table is not taken for a survey."""


def heading_key(heading: str) -> str:
    return re.sub(r"[\s_.\-:：\u200b\ufeff]", "", to_simplified(heading).casefold())


def is_heading(cell: str) -> bool:
    return len(cell) < 40 and heading_key(cell) in _KNOWN


def role_headed(cell: str) -> str | None:
    return _KNOWN.get(heading_key(cell))


def roles_headed(cells: Iterable[str]) -> int:
    """How many different roles these cells name. 句子 and sentence name one."""
    return len({_KNOWN[heading_key(cell)] for cell in cells if is_heading(cell)})


def heading_parts(heading: str) -> list[str]:
    """Of mean_clarity, MeanClarity or Probe.RT."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", to_simplified(heading))
    return re.findall(r"[^\W_]+", spaced.casefold())


def asked_words(headings: Sequence[str]) -> dict[str, str]:
    """The word that each of a survey's headings asks about, as in 3、书店 or 透明吗 - 书店.

    It is the heading's last stretch of Chinese that most other headings do not share.
    """
    runs = {heading: _HAN_RUN.findall(heading) for heading in headings if not is_heading(heading)}
    counts = Counter(run for found in runs.values() for run in set(found))
    most_shared = max(2, sum(map(bool, runs.values())) / 3)
    words = {}
    for heading, found in runs.items():
        own = [run for run in found if counts[run] <= most_shared]
        if own and len(own[-1]) <= _LONGEST_ASKED:
            words[heading] = own[-1]
    return words
