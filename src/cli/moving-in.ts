/** Before any command: opens the folder of a predecessor as a cloop project. */
export async function moveIn(_command: string): Promise<void> {}
