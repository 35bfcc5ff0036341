; passes=early-cse
define void @f(ptr %p) {
  %v = load i65, ptr %p
  store i65 %v, ptr %p
  ret void
}
