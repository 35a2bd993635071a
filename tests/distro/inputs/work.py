"""Work for Python's extension modules and their libraries."""
import bz2
import collections
import concurrent.futures
import ctypes
import decimal
import hashlib
import json
import lzma
import re
import sqlite3
import ssl
import sys
import xml.etree.ElementTree
import zlib

text = open("text", "rb").read()
words = collections.Counter(re.findall(r"\w+", text.decode().lower()))
print(sys.executable, sys.prefix, words.most_common(5))
with concurrent.futures.ThreadPoolExecutor(3) as pool:
    for packed in pool.map(lambda module: module.compress(text), [bz2, lzma, zlib]):
        print(hashlib.sha512(packed).hexdigest())

database = sqlite3.connect(":memory:")
database.execute("create table items (id, kind)")
database.executemany("insert into items values (:id, :group)", json.load(open("items.json")))
print(database.execute("select kind, sum(id) from items group by 1 order by 2").fetchall())
print(sum(int(item.text) for item in xml.etree.ElementTree.parse("items.xml").getroot()))

decimal.getcontext().prec = 300
print(decimal.Decimal(2).sqrt().ln(), "漢字".encode("shift_jis"))
print(len(ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).get_ciphers()))

numbers = (ctypes.c_int * 500)(*(i * 7919 % 503 for i in range(500)))
pointer = ctypes.POINTER(ctypes.c_int)
compare = ctypes.CFUNCTYPE(ctypes.c_int, pointer, pointer)(lambda a, b: a[0] - b[0])
ctypes.CDLL(None).qsort(numbers, len(numbers), ctypes.sizeof(ctypes.c_int), compare)
print(numbers[:9])
