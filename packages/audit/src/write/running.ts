interface Placed {
  /** Its place in the list, or -1. */
  position: number
}

/** An unordered list. A Set that churns would keep the calls that have left it alive until a full garbage collection. */
export class Running<Item extends Placed> {
  readonly items: Item[] = []

  add(item: Item): void {
    item.position = this.items.push(item) - 1
  }

  delete({ position }: Item): void {
    if (position === -1) return
    const last = this.items.pop() as Item
    if (position === this.items.length) return
    last.position = position
    this.items[position] = last
  }
}
