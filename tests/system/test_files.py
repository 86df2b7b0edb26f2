"""Reading files in any encoding."""

from hypothesis import given
from hypothesis import strategies as st

from dsh_lark.system.files import decode


@given(st.text(st.sampled_from("你好世界项目@+-,1 \n★é😀"), min_size=1))
def test_utf_8_is_never_misread(text):
    assert decode(text.encode()) == text
