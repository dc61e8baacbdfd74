; The sum of the first %n numbers at %numbers.
define i64 @sum(ptr %numbers, i64 %n) {
entry:
  %is_empty = icmp eq i64 %n, 0
  br i1 %is_empty, label %done, label %loop

loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %so_far = phi i64 [ 0, %entry ], [ %total, %loop ]
  %place = getelementptr inbounds i64, ptr %numbers, i64 %i
  %number = load i64, ptr %place
  %total = add i64 %so_far, %number
  %next = add nuw i64 %i, 1
  %is_last = icmp eq i64 %next, %n
  br i1 %is_last, label %done, label %loop

done:
  %result = phi i64 [ 0, %entry ], [ %total, %loop ]
  ret i64 %result
}
