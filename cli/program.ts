// Each command is imported when it is run, so that none pays for the libraries of another.
import { Command, InvalidArgumentError, Option } from 'commander';
import { environments, keyRoles, staffRoles } from '@/lib/values/vocabulary';
import { description, version } from '@/package.json';
import type { ForwardOptions } from './commands/forward';
import type { ImportOptions } from './commands/import';
import type { ListenOptions } from './commands/listen';

interface DevOptions {
  dev?: boolean;
}

const devOption = (): Option =>
  new Option('--dev', 'compile the dashboard on demand, in a checkout').hideHelp();

function addProcesses(program: Command, stopping: AbortSignal): void {
  program
    .command('start')
    .description('update the database, then run the API, the dashboard and a worker')
    .addOption(devOption())
    .action(async (options: DevOptions) => {
      await (await import('./commands/start')).start(stopping, options);
    });

  program
    .command('demo')
    .description('run a demo with sample customers, traffic and receivers, apart from your data')
    .addOption(devOption())
    .action(async (options: DevOptions) => {
      await (await import('./commands/demo')).demo(stopping, options);
    });

  program
    .command('migrate')
    .description('bring the database up to date')
    .action(async () => {
      await (await import('./commands/migrate')).migrateDatabase(stopping);
    });

  program
    .command('web')
    .description('run the API and the dashboard')
    .addOption(devOption())
    .action(async (options: DevOptions) => {
      await (await import('./commands/web')).web(stopping, options);
    });

  program
    .command('worker')
    .description('run a worker, which sends deliveries and mail')
    .action(async () => {
      await (await import('./commands/worker')).worker(stopping);
    });
}

function addAccess(program: Command, stopping: AbortSignal): void {
  const required = (flags: string, text: string, choices: readonly string[]): Option =>
    new Option(flags, text).choices(choices).makeOptionMandatory();

  program
    .command('keys')
    .description('make API keys')
    .command('create')
    .description('print a new API key')
    .requiredOption('--product <id>', 'the product that the key belongs to')
    .addOption(
      required('--environment <name>', 'the environment that the key works in', environments),
    )
    .addOption(required('--role <role>', 'what the key may do', keyRoles))
    .option('--name <text>', 'a name for the key, shown in the dashboard and the audit log')
    .action(async (options: { product: string }) => {
      await (await import('./commands/keys-create')).keysCreate(stopping, options);
    });

  program
    .command('login-link')
    .description('print a one-time sign-in link')
    .argument('<email>')
    .addOption(
      new Option('--staff <role>', 'also give the person this staff role').choices(staffRoles),
    )
    .action(async (email: string, { staff }: { staff?: string }) => {
      await (await import('./commands/login-link')).loginLink(stopping, email, staff);
    });

  program
    .command('secret')
    .description('change POSTBODE_SECRET')
    .command('change')
    .description('re-encrypt everything under POSTBODE_NEW_SECRET, while Postbode is stopped')
    .action(async () => {
      await (await import('./commands/secret-change')).secretChange(stopping);
    });
}

function addProducts(program: Command, stopping: AbortSignal): void {
  const products = program.command('products').description('check, apply or remove products');

  products
    .command('check')
    .description('check the product files')
    .argument('[folder]', 'the folder of product files (default: POSTBODE_PRODUCTS)')
    .action(async (folder?: string) => {
      (await import('./commands/products-check')).productsCheck(folder);
    });

  products
    .command('apply')
    .description('make every process use the product files, without a restart')
    .argument('[folder]', 'the folder of product files (default: POSTBODE_PRODUCTS)')
    .action(async (folder?: string) => {
      await (await import('./commands/products-apply')).productsApply(stopping, folder);
    });

  products
    .command('from-openapi')
    .description("print a product's types, made from the webhooks of an OpenAPI document")
    .argument('<file>', 'the OpenAPI document, in JSON or YAML')
    .action(async (file: string) => {
      (await import('./commands/products-from-openapi')).productsFromOpenapi(file);
    });

  products
    .command('remove')
    .description("erase a product's organizations and keys")
    .argument('<id>')
    .option('-y, --yes', 'do not ask for confirmation')
    .action(async (id: string, options: { yes?: boolean }) => {
      await (await import('./commands/products-remove')).productsRemove(stopping, id, options);
    });
}

function addOutbox(program: Command, stopping: AbortSignal): void {
  const outbox = program
    .command('outbox')
    .description('publish events by inserting rows in your own database');

  outbox
    .command('sql')
    .description('print the SQL that creates the outbox table in your database')
    .action(async () => {
      (await import('./commands/outbox')).outboxSql();
    });

  outbox
    .command('relay')
    .description(
      'publish the rows of the outbox table; needs OUTBOX_DATABASE_URL, POSTBODE_URL, POSTBODE_KEY',
    )
    .action(async () => {
      await (await import('./commands/outbox')).outboxRelay(stopping);
    });
}

function addImport(program: Command, stopping: AbortSignal): void {
  const environment = new Option('--environment <name>', 'the environment to put the endpoints in');
  program
    .command('import')
    .description('import organizations and endpoints, with their existing secrets')
    .argument('[file]', 'JSON Lines or CSV, with one endpoint in each row; - reads standard input')
    .option('--from-svix <url>', "read from Svix's API instead, with the key in SVIX_TOKEN")
    .requiredOption('--product <id>', 'the product that they belong to')
    .addOption(environment.choices(environments).makeOptionMandatory())
    .option('--dry-run', 'say what would happen, and save nothing')
    .action(async (file: string | undefined, options: ImportOptions) => {
      await (await import('./commands/import')).runImport(stopping, file, options);
    });
}

function wholeNumber(min: number, max: number): (text: string) => number {
  return (text) => {
    const value = /^\d+$/.test(text) ? Number(text) : NaN;
    if (value >= min && value <= max) return value;
    throw new InvalidArgumentError(`It must be a whole number from ${min} to ${max}.`);
  };
}

function addTools(program: Command, stopping: AbortSignal): void {
  const fetching = (flags: string, text: string): Option =>
    new Option(flags, text).conflicts(['port', 'product', 'status', 'delay']);

  program
    .command('listen')
    .description('receive deliveries on this machine, verify them and print them')
    .option('--port <number>', 'where to listen; 0 picks a free port', wholeNumber(0, 65535), 4000)
    .option('--secret <secret...>', "the endpoint's secret; it can also be pasted while listening")
    .option('--product <id>', 'the product whose signatures to verify (default: detected)')
    .option('--status <code>', 'the status to answer with', wholeNumber(200, 599), 200)
    .option('--delay <ms>', 'how long to wait before answering', wholeNumber(0, 600_000), 0)
    .addOption(fetching('--from <url>', 'fetch from this poll URL instead of opening a port'))
    .addOption(
      fetching('--forward <url>', 'with --from, send each event to this URL as a signed POST'),
    )
    .action(async (options: ListenOptions & ForwardOptions) => {
      if ((options.from ?? options.forward) !== undefined) {
        return (await import('./commands/forward')).forward(stopping, options);
      }
      await (await import('./commands/listen')).listen(stopping, options);
    });

  program
    .command('doctor')
    .description('check the settings, database, worker and mail, and say how to fix any problem')
    .action(async () => {
      await (await import('./commands/doctor')).doctor(stopping);
    });
}

export function createProgram(stopping: AbortSignal): Command {
  const program = new Command('postbode').description(description).version(version);
  addProcesses(program, stopping);
  addAccess(program, stopping);
  addProducts(program, stopping);
  addImport(program, stopping);
  addOutbox(program, stopping);
  addTools(program, stopping);
  return program;
}
