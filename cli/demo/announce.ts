// What the demo prints.
import { systemActor } from '@/lib/access';
import { SECOND } from '@/lib/values/time';
import type { Context } from '@/lib/context';
import { createLoginLink } from '@/lib/identity';
import { pause } from '../stopping';
import { showcaseOwner } from './customers';
import type { Receivers } from './receivers';
import type { Customer } from './set-up';

const FIRST_TALLY_MS = SECOND;
const TALLY_MS = 30 * SECOND;

const visitors = [
  { title: 'Owner', email: showcaseOwner },
  { title: 'Support', email: 'support@postbode.example', staff: 'support' },
  { title: 'Operator', email: 'operator@postbode.example', staff: 'operator' },
];

export async function printWelcome(
  ctx: Context,
  customers: Customer[],
  spareOrigin: string,
  vendorOrigin: string,
): Promise<void> {
  const lines = [`The Postbode demo is running at ${ctx.config.publicUrl}`, ''];

  lines.push('Each link signs in once. For another, enter the address on the sign-in page.');
  for (const { title, email, staff } of visitors) {
    const { url } = await createLoginLink(ctx, systemActor, { email, staff });
    lines.push(`  ${title} (${email})`, `    ${url}`);
  }

  lines.push('', `A vendor's own page, with the portal inside: ${vendorOrigin}`);

  lines.push('', 'What each product sends, for anyone to read:');
  for (const id of ctx.products.keys()) lines.push(`  ${ctx.config.publicUrl}/catalog/${id}`);

  lines.push('', `Admin keys for the API, which ${ctx.config.publicUrl}/api/v1/docs describes:`);
  for (const { actor, token } of new Set(customers.map(({ key }) => key))) {
    lines.push(`  ${token}  ${actor.productId}`);
  }

  lines.push('', `A receiver for an endpoint of your own: ${spareOrigin}/webhooks`);
  lines.push('E-mails are printed here. Ctrl-C stops the demo, and each start begins afresh.');
  console.log(`\n${lines.join('\n')}\n`);
}

/** First as soon as something has arrived, and then now and again. */
export async function printTallies(receivers: Receivers, stopping: AbortSignal): Promise<void> {
  let wait = FIRST_TALLY_MS;
  while (await pause(wait, stopping)) {
    const { verified, failedOnPurpose, badlySigned } = receivers.tally;
    if (verified + badlySigned === 0) continue;
    console.log(
      `Receivers: ${verified} verified, ${failedOnPurpose} failed on purpose, ` +
        `${badlySigned} with a bad signature`,
    );
    wait = TALLY_MS;
  }
}
