define void @f(ptr %p) {
  %slot = alloca <2147483647 x i200>
  %v = load <2147483647 x i200>, ptr %p
  store <2147483647 x i200> %v, ptr %slot
  ret void
}
