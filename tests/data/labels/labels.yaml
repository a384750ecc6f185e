commit: 0123abc
compiler: 1.10
tuned: no
note: |-
  Zoë's run @ 東京 🚀
  # profdata labels end
  </profdata-labels>
