// Serves two orders in a goroutine, and is slow with one of them.
package main

import "time"

type Order struct {
	Customer string
	Items    []int
}

type Store struct{ delay map[string]time.Duration }

func (store *Store) Fill(order *Order) int {
	defer time.Sleep(store.delay[order.Customer])
	total := 0
	for _, cents := range order.Items {
		total += cents
	}
	return total
}

func main() {
	store := &Store{map[string]time.Duration{"west": 300 * time.Millisecond}}
	totals := make(chan int)
	for _, order := range []*Order{{"north", []int{40, 25}}, {"west", []int{1900}}} {
		go func(order *Order) { totals <- store.Fill(order) }(order)
		<-totals
	}
}
