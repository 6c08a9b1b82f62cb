import { createInterface } from 'node:readline';
import { systemActor } from '@/lib/access';
import { SetupError } from '@/lib/values/setup-error';
import { checkSecret, countProductData, removeProduct } from '@/lib/installation';
import { withMigratedDatabase } from '../command-context';

/** Empty if the input ends first. */
async function ask(question: string): Promise<string> {
  process.stderr.write(question);
  for await (const line of createInterface({ input: process.stdin })) return line.trim();
  return '';
}

export function productsRemove(
  stopping: AbortSignal,
  id: string,
  { yes }: { yes?: boolean },
): Promise<void> {
  return withMigratedDatabase(stopping, async (ctx) => {
    await checkSecret(ctx);
    const { organizations, keys } = await countProductData(ctx, systemActor, id);
    if (organizations + keys === 0) {
      throw new SetupError(`The database has no organization or key of a product "${id}".`);
    }

    if (!yes) {
      console.error(`This erases all data of "${id}", with its history, and cannot be undone.`);
      console.error(`  organizations: ${organizations}\n  API keys: ${keys}`);
      const answer = await ask(`Type ${id} to go on: `);
      if (answer !== id) throw new SetupError('Nothing was erased. In a script, pass --yes.');
    }

    await ctx.queue.boss.start();
    await removeProduct(ctx, systemActor, id);
    console.log(`Erased "${id}". A worker removes its history in the background.`);
  });
}
