import { createHash } from 'node:crypto';

/** Numbers from 0 up to 1, the same ones for the same seed. */
export function seededRandom(seed: string) {
  let draws = 0;
  return () => {
    draws += 1;
    return createHash('md5').update(`${seed} ${draws}`).digest().readUInt32BE() / 2 ** 32;
  };
}

export function shuffled<Item>(items: Item[], random: () => number) {
  return items
    .map((item) => ({ item, rank: random() }))
    .sort((first, second) => first.rank - second.rank)
    .map(({ item }) => item);
}
