"""Where sentences end, with no language code. The texts are model-written."""

import textwrap
import unicodedata
from itertools import pairwise

import pytest
from hypothesis import given, strategies as st
from icu4py.breakers import SentenceBreaker

import bitextkit as bk
from bitextkit.text.splitting.ends import sentence_ends
from bitextkit.text.splitting.marks import FINAL_MARK, POSSIBLE_MARK
from bitextkit.text.splitting.usage import Usage

# A bar with a blank on each side stands for the end of a sentence and a blank; ¦ for an end with no blank.
KINDS = {
    "French quotation marks": "Il crie : « Entrez ! » | Rien ne bouge. | « Qui est là ? » demande Léa. | Elle sort.",
    "German quotation marks": "„Kommst du?“ fragte sie. | »Nein!« rief er. | »Dann nicht.« | Sie ging.",
    "a stop after the quotation": "Он крикнул: «Стой!». | Никто не слышал.",
    "straight marks with no blanks": '雨停了。¦"走吧。"¦他站起来。¦"好。"',
    "an opening mark typed for the closing one": "他说：“走吧。“¦大家都站起来了。",
    "a speech tag with a name": '"Are we there?" Nora asked. | "No!" I said. | "Why?" | Nora looked at the map.',
    "a speech tag with no quotation marks": "Où allez-vous ? demanda le guide. | Personne ne répondit.",
    "Japanese quotatives": "「雨ですか？」と母が聞いた。¦「はい。」¦窓を閉めた。",
    "Chinese speech tags": "“我不去。”他说。¦门关上了。",
    "Amharic quotatives": 'እሷ "መጣህ?" ብላ ጠየቀች። | እሱ "አዎ።" አለ። | ከዚያ ሄዱ።',
    "Myanmar quotatives": "“လာမလား။” ဟု မေးသည်။ | သူ မလာပါ။",
    "Hindi speech tags": '"तुम कौन हो?" उसने पूछा। | कोई नहीं बोला।',
    "dialogue dashes": "Стало тихо. | — Кто там? — спросил он. | — Это я.",
    "reference marks": "It opened in 1902.[1] | It burnt down.[2][3] | It was rebuilt.⁴ | It stands.12 | We saw it.",
    "web addresses": "See https://example.org/a?B=1&c=2 or www.example.org/f?Name now. | Mail Ann.Lee@example.org.",
    "ellipses": "We had rice, fish… | It was good. | He paused... and ate. | She wrote [...] Nothing more.",
    "brackets": "The mayor (who knew? Nobody) left early. | (It was late.) | We stayed.",
    "figures": "The dam broke overnight. | 30 homes were lost. | We took them in. | 12 boats came. | See fig. 3 now.",
    "item numbers": "1. Open the lid. | 2. Do this: 1. Pour the water. | The score: 5. | That is all.",
    "lower case": "we got there yesterday. | the room was approx. ten feet wide.",
    "a missing blank": "It was the end of the road.¦The bus turned back.",
    "Ethiopic colons": "ሰላም ነው:: | እንዴት ነህ:: | ደህና ነኝ፡፡",
    "a bar for the danda": "वह घर गया| | हम यहीं रहे|",
    "a hyphen for the Urdu stop": "وہ گھر گیا ہے- | ہم یہاں ہیں-",
    "Armenian colons and dots": "Նա կարդում է «Times»: | Նա ասաց. «Լավ է»: | Ժամը 10:30 է:",
    "Greek questions": "Πού είσαι; | Είμαι εδώ.",
    "other semicolons": "We met Ann; Bob stayed home.",
    "a last capital": "It is rich in vitamin C. | They pay J. K. Lee of the U.S. Army in the U.S. | It is cheap.",
    "I": "So did I. | Ann met Albert I. Jones.",
    "smileys": "Thanks! :) | See you.",
    "spaced abbreviations": "Там чай, хлеб и т. д. | Пришёл брат, т. е. Иван.",
    "Filipino titles": "Nagsalita si Usec. Lim at si Ma. Clara noong Ene. 5. | Umalis sila.",
    "etc.": "We sell pens, ink etc. | Prices are low.",
    "German abbreviations": "Es kostet 3 Mio. Euro inkl. Steuer, z. B. für die Kita. | Er kam am 3. Mai. | Es ist 1:0.",
    "Spanish abbreviations": "La tienda de la Avda. Mayor es de la Sra. Ruiz. | Abre en mayo.",
    "Russian abbreviations": "Музей им. Чехова стоит в г. Туле на ул. Мира. | Он открыт с 1990 г. | Вход на стр. 5.",
    "Vietnamese titles": "PGS. TS. Trần Nam sống ở TP. Huế. | Ông dạy toán.",
    "Arabic titles": "تحدث د. حسن أمس. | ثم غادر.",
    "Hindi titles and initials": "कल डॉ. एस. के. राव आए। | टिकट रु. 50 का है।",
    "Gujarati, whose full stop is the dot": "ડૉ. શાહ અહીં છે. | તે ઘરે છે.",
    "Thai abbreviations": "เขาเกิดเมื่อ พ.ศ. 2530 ที่ จ.ตาก กับ ดร. สมศรี",
    "an abbreviation that the text shows": "Wir zahlen lfd. und die lfd. Kosten. | Mehr nicht.",
    "a title that the text shows": "Vino Lcdo. Paz. | Habló Cdte. Sol con Cdte. Luz y Cdte. Mar ayer.",
    "ordinals that the text shows": "Hän oli 3. kerran mukana 5. Suomen kisoissa. | Kisat päättyivät.",
}


@pytest.mark.parametrize("kind", KINDS)
def test_sentence_ends(kind):
    sentences = KINDS[kind].replace("¦", " | ").split(" | ")
    text = KINDS[kind].replace(" | ", " ").replace("¦", "")
    assert list(bk.split_sentences(text)) == sentences


@pytest.mark.parametrize("width", range(40, 80, 3))
def test_wrapped_text_has_the_same_ends(width):
    kinds = ["a last capital", "a speech tag with a name", "ellipses", "brackets", "French quotation marks", "etc."]
    text = " ".join(KINDS[kind].replace(" | ", " ") for kind in kinds * 3)
    wrapped = "\r\n".join(textwrap.wrap(text, width))
    ends = pairwise([0, *sentence_ends(wrapped, Usage([wrapped], ""))])
    assert [" ".join(wrapped[start:end].split()) for start, end in ends] == list(bk.split_sentences(text))


def test_a_broken_word_is_mended_where_the_text_has_it_whole():
    lines = [
        "The pupils of the old school made a long cal-",
        "culation and were told to go home and to mag-",
        "aral there. The calculation was about the well-",
        "known sum, for which magaral and mag-aral serve.",
    ]
    text = "\n".join(lines)
    document = bk.split_sentences(text)
    assert document[0].endswith("long calculation and were told to go home and to mag-aral there.")
    assert "well-known" in document[1]
    assert text[slice(*document.spans[0])] == text[: text.index(" The calc")]


PIECES = [*'...!?…。।။۔:;|-"“”«»()[]aB1中ከաα ्', " ", " ", "\n", "word", "Dr", "The"]


@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_no_text_is_lost_among_marks(text):
    document = bk.split_sentences(text)
    assert "".join("".join(text[start:end] for start, end in document.spans).split()) == "".join(text.split())
    assert all(sentence == sentence.strip() and sentence for sentence in document)


def test_the_final_marks_are_those_of_icu():
    punctuation = [mark for mark in map(chr, range(0x10000)) if unicodedata.category(mark) == "Po"]
    by_icu = {mark for mark in punctuation if len(list(SentenceBreaker(f"ab{mark} Cd", "und"))) == 2}
    ours = {mark for mark in punctuation if FINAL_MARK.match(mark) and POSSIBLE_MARK.match(mark)}
    assert ours ^ by_icu == set("၊…།\u037e")
