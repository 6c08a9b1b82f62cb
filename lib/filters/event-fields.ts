import { sliceMembers, type JsonMember } from '@/lib/values/exact-json';
import { itemsOf, objectsIn, valuesAt } from '@/lib/values/json-path';
import { toValue, type Value } from './value';

/** What an event's data has at one path. */
export interface Found {
  /** As written. Several if the path passes a list, and none if the field is missing. */
  written: string[];
  /** The same, with each list replaced by its items. */
  values: Value[];
}

function flatten(json: string): string | string[] {
  return json.startsWith('[') ? itemsOf(json).flatMap(flatten) : json;
}

/** An event's data for any number of filters. It reads each part once, when that is first needed. */
export class EventFields {
  private members: JsonMember[] | undefined;
  private readonly objects = new Map<JsonMember, JsonMember[][]>();
  private readonly byPath = new Map<string, Found>();

  constructor(private readonly data: string) {}

  at(path: string): Found {
    let found = this.byPath.get(path);
    if (found === undefined) {
      this.members ??= sliceMembers(this.data);
      const written = valuesAt(this.members, path, (member) => this.objectsIn(member));
      found = { written, values: written.flatMap(flatten).map(toValue) };
      this.byPath.set(path, found);
    }
    return found;
  }

  private objectsIn(member: JsonMember): JsonMember[][] {
    const objects = this.objects.get(member) ?? objectsIn(member);
    this.objects.set(member, objects);
    return objects;
  }
}
