%YAML 1.1
%TAG !shop! tag:example.com,2000:sh%6Fp/
--- !shop!order
# Uses much of the language.
number: 12
goods: &goods
  - {name: bolt, size: [4, 5.5], ? a b : ~, c}
  - name: "nut \t\"\x41\u20ac\U0001F600\n \
      joined"
    note: 'it''s

      two lines'
  - - inner
    - []
    - {}
    -
again: *goods
? [a, key: pair]
: !!str 7
? |
  block key
: - value
letter: |+2
   kept
  text

summary: >-
  a long folded line, which goes on well past the width of the page

    indented
  ünïcode
plain: words that run
  over two lines, and on past the width of the page # comment
link: !<tag:example.com,2000:link> http://example.com/a?b=c
empty:
list:
- &one ! 1
- *one
- "": ' '
...
---
just a scalar
--- [a, {b: c}, "d": e, ? f, ]
