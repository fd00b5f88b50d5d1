"""Names that some format would read as markup, or that upset a layout."""

NAMES = [
    "a_b & <c> $5% [red]",
    "_hidden|pipe_",
    "two\nlines\x1b[31m\r\t\u202e",
    "模型-é-α 🙂",
    "meta-llama/Meta-Llama-3.1-70B-Instruct-Turbo-quantised-int4-with-a-very-long-suffix-run7",
    '(x) *y* -- \\input{z} ~^"#`q`',
    "[link](x.html) $a$ \\$",
    "1. <b>bold</b> &amp; \\|",
]
