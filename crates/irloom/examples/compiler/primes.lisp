; Prints the primes below 30.

(define (has-divisor n from)
  (if (< n (* from from))
      0
      (if (= (% n from) 0) 1 (has-divisor n (+ from 1)))))

(define (main)
  (let n 2)
  (while (< n 30)
    (if (has-divisor n 2) 0 (print n))
    (set n (+ n 1)))
  0)
