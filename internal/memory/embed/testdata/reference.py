"""Writes reference.jsonl: what Hugging Face's tokenizers and ONNX Runtime make of TEXTS.

    pip install tokenizers==0.22.1 onnxruntime==1.23.2 numpy
    python reference.py UNIGRAM_TOKENIZER_JSON SMALL_MODEL_DIR

The first is the default model's tokenizer.json. The second holds the tokenizer.json
and model.onnx of the model that package embedtest names.
"""

import json
import sys
from pathlib import Path

import numpy as np
from onnxruntime import InferenceSession  # type: ignore[import-untyped]
from tokenizers import Tokenizer  # type: ignore[import-untyped]

MAX_TOKENS = 128

# These get a vector as well.
EMBEDDED: list[str] = [
    "Where is the password of a user checked?",
    "Where is the total of an invoice rounded?",
    "Wo wird die Größe der Übersicht geprüft?",
    "用户登录时在哪里验证密码？",
    "func (s *Store) SaveOrder(ctx context.Context, o *Order) error {\n\treturn nil\n}",
    "cache",
    "retry",
    "",
    "The queue hands each job to one worker and tries again after a failure. " * 20,
]

TEXTS: list[str] = EMBEDDED + [
    "L'élève a déjà mangé un œuf à Noël, n'est-ce pas ?",
    "¿Dónde está el año de la contraseña? ¡Aquí!",
    "A conexão não foi iniciada às três.",
    "Zażółć gęślą pamięć podręczną",
    "Příliš mnoho čtení způsobí výpadek.",
    "İSTANBUL'da ışık ĞÜŞİÖÇ ıi",
    "Người dùng đã đăng nhập thất bại",
    "Nguo\u031b\u0300i du\u0300ng, cafe\u0301, U\u0308bung, a\u0301\u0323\u0302",
    "Käyttäjän sähköpostiosoitteettomuudestaankin",
    "STRAẞE Straße Ærø Þórður ǅ ŉ",
    "Где проверяется пароль? Ёлка, йод, їжак, ґанок",
    "ΟΔΟΣ: πού ελέγχεται ο κωδικός;",
    "أَيْنَ يتم التحقق من كلمة المرور؟ ١٢٣ ﷺ ﻻ",
    "کاربر نمی\u200cتواند وارد شود",
    "אֵיפֹה נבדקת הסיסמה? \u200fשלום\u200e",
    "पासवर्ड की जाँच कहाँ होती है?\nक्षेत्र ज़रूरी क़ क़",
    "ব্যবহারকারীর পাসওয়ার্ড কোথায়?",
    "கடவுச்சொல் எங்கே சரிபார்க்கப்படுகிறது?",
    "รหัสผ่านถูกตรวจสอบที่ไหน\nน้ำ ทำงาน",
    "ពាក្យសម្ងាត់ စကားဝှက် ລະຫັດຜ່ານ",
    "პაროლი գաղտնաբառ և የይለፍ ቃል",
    "パスワードはどこで確認されますか。ﾊﾟｽﾜｰﾄﾞ か\u3099",
    "비밀번호는 어디서 확인하나요? \u1112\u1161\u11ab\u1100\u1173\u11af",
    "繁體字與𠮷野家，\uf900\U0002b820\U0002f800「引號」",
    "Ｆｕｌｌ\u3000ｗｉｄｔｈ ① ½ ㌔ ﬁle x² ™ … Ω Å",
    "ª\u0301 ²\u0301 Ａ\u0301 \u00a0\u0301 ´ ¨",
    "👩\u200d💻 🇩🇪🇯🇵 👍🏽 ❤\ufe0f 1\ufe0f\u20e3 🫠🫠",
    "𓀀𓀁 a𓀀b ᚠᚢ \ue000\U000f0000",
    "a\x00b\x01c\x1b[0m\x7f\x85d\u00ade\u200bf\ufeffg\ufffdh",
    "  one\ttwo\r\nthree\rfour\x0b\x0c\u2028five\u00a0six\u2003  ",
    " \n\t ",
    "▁mark in▁the▁▁middle ▁",
    "<s>struck</s> <unk><pad> a  <mask> b <mas <S> ＜unk＞𓀀",
    "[CLS] a[SEP]b [MASK] [UNK] [mask] [PAD",
    "getHTTPResponse_v2(snake_case, kebab-case); $x->y ?? a::b<T> `q` ^~|",
    "SELECT * FROM users WHERE id >= 1000000 AND price < 3.14e-10; -- 50% €5 £",
    "https://example.com/a/b?c=d&e=%20#f me@example.com C:\\Users\\x",
    "------- ======= ....... 0000000 aaaaaaa !!!!! ////// *****",
    "“quoted” ‘single’ «guillemets» – dash — it’s",
    "x" * 100,
    "y" * 101,
    "很长的句子没有空格" * 40,
]


def load(path: Path) -> Tokenizer:
    tokenizer: Tokenizer = Tokenizer.from_file(str(path))
    tokenizer.no_padding()
    tokenizer.enable_truncation(MAX_TOKENS)
    return tokenizer


def vector(session: InferenceSession, ids: list[int]) -> list[float]:
    row = np.array([ids], dtype=np.int64)
    inputs = {"input_ids": row, "attention_mask": np.ones_like(row), "token_type_ids": np.zeros_like(row)}
    mean = session.run(None, inputs)[0][0].mean(axis=0)
    return [round(float(x), 4) for x in mean / np.linalg.norm(mean)]


def main(unigram_file: Path, model_dir: Path) -> None:
    unigram, wordpiece = load(unigram_file), load(model_dir / "tokenizer.json")
    session = InferenceSession(str(model_dir / "model.onnx"))
    with Path(__file__).with_suffix(".jsonl").open("w", encoding="utf-8") as out:
        for text in TEXTS:
            ids: list[int] = wordpiece.encode(text).ids
            case: dict[str, object] = {"text": text, "unigram": unigram.encode(text).ids, "wordpiece": ids}
            if text in EMBEDDED:
                case["vector"] = vector(session, ids)
            print(json.dumps(case, separators=(",", ":")), file=out)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), Path(sys.argv[2]))
