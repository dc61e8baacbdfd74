declare ptr @objc_retain(ptr)
declare void @objc_release(ptr)
declare i32 @objc_autorelease(ptr)

define void @counts(ptr %object) {
  %kept = tail call ptr @objc_retain(ptr %object)
  %other.type = call i32 @objc_autorelease(ptr %kept)
  call void @objc_release(ptr %kept)
  ret void
}

!clang.arc.retainAutoreleasedReturnValueMarker = !{!0}
!0 = !{!"mov fp, fp # marker"}
